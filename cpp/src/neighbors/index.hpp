#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/parallel.hpp"
#include "core/scratch.hpp"
#include "core/table.hpp"
#include "kernels/kernels.hpp"
#include "neighbors/pairing.hpp"
#include "neighbors/tree_layout.hpp"

namespace lpdcs {

using Queries = std::span<const double* const>;

// A kd-tree over some rows of a matrix, which must outlive it.
class Index {
 public:
  Index(const Matrix& points, const Run& run);
  Index(const Matrix& points, std::vector<std::int32_t> rows, const Run& run);

  std::size_t size() const { return order_.size(); }

  // Fills `out` with each query's min(k, size()) nearest rows. Returns the rows it compared.
  // With no queries it still sizes the memory for one, so that a later search allocates nothing.
  std::size_t search(Queries queries, std::size_t k, Table<Neighbor>& out) const;

  // The same as search() for rows of the index itself, each left out of its own neighborhood.
  void search_others(std::span<const std::int32_t> rows, std::size_t k, Table<Neighbor>& out) const;

  // Calls visit(row, its k nearest other rows, this thread's Memory) for every row, in an order
  // that reuses the cache.
  template <class Memory, class Visit>
  void for_each_neighborhood(std::size_t k, const Run& run, const char* stage,
                             const Visit& visit) const {
    std::optional<Pairing> pairing;
    if (gains_by_pairing(k + 1)) pairing.emplace(view(), size(), k + 1, run);
    Job job(run, stage, size());
    job.execute(queries_per_step(k), [&](std::size_t begin, std::size_t end) {
      const Scratch<Table<Neighbor>> found;
      const Scratch<Memory> memory;
      const auto rows = std::span(order_).subspan(begin, end - begin);
      if (pairing) {
        pairing->neighbors(begin, rows.size(), *found);
        leave_out(rows, *found);
      } else {
        search_others(rows, k, *found);
      }
      for (std::size_t i = begin; i < end; ++i) {
        if (i % 32 == 31) job.checkpoint();
        visit(order_[i], std::span<const Neighbor>(found->row(i - begin)), *memory);
      }
    });
  }

  std::size_t queries_per_step(std::size_t k) const {
    // A step that scans everything should still end soon enough for an interrupt.
    constexpr std::size_t kCellsPerStep = std::size_t{1} << 33;
    const std::size_t most =
        std::clamp<std::size_t>(kCellsPerStep / points_->cells.size(), 16, kMaxQueries);
    return rows_per_step(k + points_->width, most);
  }

 private:
  TreeView view() const { return layout_.view(*points_, order_); }
  bool gains_by_pairing(std::size_t k) const;
  static void leave_out(std::span<const std::int32_t> rows, Table<Neighbor>& out);

  const Matrix* points_;
  std::vector<std::int32_t> order_;
  TreeLayout layout_;
};

}  // namespace lpdcs
