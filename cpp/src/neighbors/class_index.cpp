#include "neighbors/class_index.hpp"

#include <algorithm>

namespace lpdcs {
namespace {

struct Found {
  Table<Neighbor> of_class;
  Table<Neighbor> next;
};

}  // namespace

ClassIndexes::ClassIndexes(const Matrix& points, std::vector<std::vector<std::int32_t>> rows,
                           const Run& run) {
  std::size_t largest = 0;
  for (const std::vector<std::int32_t>& of_class : rows) {
    largest = std::max(largest, of_class.size());
    if (!of_class.empty()) ++populated_;
  }
  trees_.assign(rows.size(), Index(points, {}, run));

  // Threads take whole classes, unless one class would keep the others waiting.
  constexpr std::size_t kWorthThreads = 16384;
  if (points.count < kWorthThreads || run.threads == 1 ||
      4 * largest * run.threads > 5 * points.count) {
    for (std::size_t label = 0; label < rows.size(); ++label) {
      trees_[label] = Index(points, std::move(rows[label]), run);
    }
    return;
  }
  Job job(run, "indexing", rows.size());
  const Run alone{.progress = [&job](const char*, std::size_t, std::size_t) { job.checkpoint(); }};
  job.execute(1, [&](std::size_t label, std::size_t /*end*/) {
    trees_[label] = Index(points, std::move(rows[label]), alone);
  });
}

void ClassIndexes::search_equally(Queries queries, std::size_t k, Table<Neighbor>& out) const {
  const std::size_t share = std::max<std::size_t>(k / populated_, 1);
  std::size_t shared = 0;
  std::size_t with_more = 0;
  for (const Index& tree : trees_) {
    shared += std::min(share, tree.size());
    if (tree.size() > share) ++with_more;
  }
  const std::size_t extra = k > populated_ ? std::min(k % populated_, with_more) : 0;

  const Scratch<Found> found;
  out.reshape(queries.size(), shared + extra);
  found->next.reshape(queries.size(), with_more);
  std::size_t filled = 0;
  std::size_t offered = 0;
  for (const Index& tree : trees_) {
    tree.search(queries, extra == 0 ? share : share + 1, found->of_class);
    const std::size_t taken = std::min(share, tree.size());
    const bool has_next = found->of_class.width > share;
    for (std::size_t query = 0; query < queries.size(); ++query) {
      std::copy_n(found->of_class[query], taken, out[query] + filled);
      if (has_next) found->next[query][offered] = found->of_class[query][share];
    }
    filled += taken;
    if (has_next) ++offered;
  }
  for (std::size_t query = 0; query < queries.size(); ++query) {
    const Neighbor* next = found->next[query];
    std::partial_sort_copy(next, next + offered, out[query] + shared, out[query] + out.width);
    std::sort(out[query], out[query] + out.width);
  }
}

}  // namespace lpdcs
