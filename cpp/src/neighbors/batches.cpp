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

struct TileMemory {
  std::vector<std::size_t> rows;
  Matrix raw;
  Matrix scaled;
  std::vector<const double*> points;
};

class Tiler {
 public:
  Tiler(const Rows& batch, const TilePlan& plan, const Job* job,
        const std::function<void(const QueryTile&)>& visit)
      : batch_(batch), plan_(plan), job_(job), visit_(visit) {}

  void in_order(std::size_t begin, std::size_t end) const {
    const Scratch<TileMemory> memory;
    memory->rows.resize(end - begin);
    std::iota(memory->rows.begin(), memory->rows.end(), begin);
    memory->raw.reshape(end - begin, batch_.width());
    batch_.read(begin, end, memory->raw[0]);
    visit(*memory);
  }

  void by_place(std::size_t begin, std::size_t end) const {
    const std::vector<std::int32_t> order = spatial_order(begin, end);
    const Scratch<TileMemory> memory;
    for (std::size_t first = 0; first < order.size(); first += plan_.tile_rows) {
      job_->checkpoint();
      memory->rows.resize(std::min(plan_.tile_rows, order.size() - first));
      memory->raw.reshape(memory->rows.size(), batch_.width());
      for (std::size_t i = 0; i < memory->rows.size(); ++i) {
        const std::size_t row = memory->rows[i] = begin + order[first + i];
        batch_.read(row, row + 1, memory->raw[i]);
      }
      visit(*memory);
    }
  }

 private:
  std::vector<std::int32_t> spatial_order(std::size_t begin, std::size_t end) const {
    constexpr std::size_t kNeighboringRows = 16;
    Matrix points(end - begin, batch_.width());
    batch_.read(begin, end, points[0]);
    if (plan_.scaler != nullptr) plan_.scaler->transform(points[0], points.count, points[0]);
    std::vector<std::int32_t> order = row_numbers(points.count);
    order_spatially(points, order, kNeighboringRows, 2, Run{});
    return order;
  }

  void visit(TileMemory& memory) const {
    const Matrix& raw = memory.raw;
    if (plan_.scaler != nullptr) {
      memory.scaled.reshape(raw.count, raw.width);
      plan_.scaler->transform(raw[0], raw.count, memory.scaled[0]);
    }
    const Matrix& points = plan_.scaler != nullptr ? memory.scaled : raw;
    memory.points.resize(raw.count);
    for (std::size_t i = 0; i < raw.count; ++i) memory.points[i] = points[i];
    visit_({memory.rows, raw, memory.points, job_});
  }

  const Rows& batch_;
  const TilePlan& plan_;
  const Job* job_;
  const std::function<void(const QueryTile&)>& visit_;
};

}  // namespace

void for_each_tile(const Rows& batch, const TilePlan& plan, const Run& run, const char* stage,
                   const std::function<void(const QueryTile&)>& visit) {
  require_positive("threads", run.threads);
  if (batch.count() == 1) {
    Tiler(batch, plan, nullptr, visit).in_order(0, 1);
    return;
  }
  Job job(run, stage, batch.count());
  const Tiler tiler(batch, plan, &job, visit);
  const std::size_t longest = plan.index_cells / kStretchShare / batch.width();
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
