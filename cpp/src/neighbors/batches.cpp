#include "neighbors/batches.hpp"

#include <numeric>

#include "core/checks.hpp"
#include "core/random.hpp"
#include "core/scratch.hpp"
#include "neighbors/spatial_order.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kCachedCells = 500'000;
// A stretch of the batch is sorted at a time, this many times smaller than the index.
constexpr std::size_t kStretchShare = 16;
// Sorting more cells than this at once would keep an interrupt waiting.
constexpr std::size_t kLongestStretch = 4'000'000;

// Even the fastest model takes longer over this many rows than a thread takes to start.
constexpr std::size_t kLongBatch = 4096;

struct TileMemory {
  std::vector<std::size_t> rows;
  Matrix codes;
  Matrix placed;
  std::vector<const double*> points;
};

class Tiler {
 public:
  Tiler(const Rows& batch, const InputStage* input, const TilePlan& plan, const Job* job,
        const std::function<void(const QueryTile&)>& visit)
      : batch_(batch), input_(input), plan_(plan), job_(job), visit_(visit) {}

  void in_order(std::size_t begin, std::size_t end) const {
    const Scratch<TileMemory> memory;
    memory->rows.resize(end - begin);
    std::iota(memory->rows.begin(), memory->rows.end(), begin);
    memory->codes.reshape(end - begin, batch_.width());
    read(begin, end, memory->codes[0]);
    visit(*memory);
  }

  void by_place(std::size_t begin, std::size_t end) const {
    const std::vector<std::int32_t> order = spatial_order(begin, end);
    const Scratch<TileMemory> memory;
    for (std::size_t first = 0; first < order.size(); first += plan_.tile_rows) {
      job_->checkpoint();
      memory->rows.resize(std::min(plan_.tile_rows, order.size() - first));
      memory->codes.reshape(memory->rows.size(), batch_.width());
      for (std::size_t i = 0; i < memory->rows.size(); ++i) {
        const std::size_t row = memory->rows[i] = begin + order[first + i];
        read(row, row + 1, memory->codes[i]);
      }
      visit(*memory);
    }
  }

 private:
  void read(std::size_t begin, std::size_t end, double* codes) const {
    if (input_ != nullptr) {
      input_->schema.read(batch_, begin, end, codes);
    } else {
      batch_.read(begin, end, codes);
    }
  }

  const Matrix& place(const Matrix& codes, Matrix& placed) const {
    if (input_ == nullptr) return codes;  // NOLINT(*-return-const-ref-*): never a temporary
    input_->space.place(codes, placed);
    return placed;
  }

  std::vector<std::int32_t> spatial_order(std::size_t begin, std::size_t end) const {
    constexpr std::size_t kNeighboringRows = 16;
    Matrix codes(end - begin, batch_.width());
    Matrix placed;
    read(begin, end, codes[0]);
    const Matrix& points = place(codes, placed);
    std::vector<std::int32_t> order = row_numbers(points.count);
    order_spatially(points, order, kNeighboringRows, 2, Run{});
    return order;
  }

  void visit(TileMemory& memory) const {
    const Matrix& points = place(memory.codes, memory.placed);
    memory.points.resize(points.count);
    for (std::size_t i = 0; i < points.count; ++i) memory.points[i] = points[i];
    visit_({memory.rows, memory.codes, memory.points, job_});
  }

  const Rows& batch_;
  const InputStage* input_;
  const TilePlan& plan_;
  const Job* job_;
  const std::function<void(const QueryTile&)>& visit_;
};

}  // namespace

void for_each_tile(const Rows& batch, const InputStage* input, const TilePlan& plan, const Run& run,
                   const char* stage, const std::function<void(const QueryTile&)>& visit) {
  require_positive("threads", run.threads);
  if (batch.count() == 1) {
    Tiler(batch, input, plan, nullptr, visit).in_order(0, 1);
    return;
  }
  Job job(run, stage, batch.count());
  if (batch.count() >= kLongBatch) job.share_at_once();
  const Tiler tiler(batch, input, plan, &job, visit);
  const std::size_t width =
      std::max(batch.width(), input != nullptr ? input->space.encoding.width() : 0);
  const std::size_t longest = std::min(plan.index_cells / kStretchShare, kLongestStretch) / width;
  if (plan.index_cells <= kCachedCells || std::min(longest, batch.count()) <= plan.tile_rows) {
    job.execute(plan.tile_rows,
                [&](std::size_t begin, std::size_t end) { tiler.in_order(begin, end); });
    return;
  }
  const std::size_t stretches = round_up(divide_up(batch.count(), longest), run.threads);
  job.execute(std::max(divide_up(batch.count(), stretches), plan.tile_rows),
              [&](std::size_t begin, std::size_t end) { tiler.by_place(begin, end); });
}

}  // namespace lpdcs
