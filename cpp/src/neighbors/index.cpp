#include "neighbors/index.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/numeric.hpp"
#include "core/random.hpp"
#include "neighbors/spatial_order.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kLeavesPerStep = 128;

double median(std::vector<double>& values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

Index::Index(const Matrix& points, const Run& run)
    : Index(points, row_numbers(points.count), run) {}

Index::Index(const Matrix& points, std::vector<std::int32_t> rows, const Run& run)
    : points_(&points), order_(std::move(rows)) {
  if (order_.empty()) return;
  order_.shrink_to_fit();
  order_spatially(points, order_, kLeafRows, kFanOut, run);

  const std::size_t leaves = divide_up(size(), kLeafRows);
  Boxes boxes{Matrix(leaves, points.width), Matrix(leaves, points.width)};
  parallel_for(run, "indexing", leaves, kLeavesPerStep, [&](std::size_t begin, std::size_t end) {
    for (std::size_t leaf = begin; leaf < end; ++leaf) {
      bounding_box(points, rows_of(leaf, kLeafRows), boxes.low[leaf], boxes.high[leaf]);
    }
  });
  std::size_t nodes = 0;
  std::size_t children = leaves;
  do {
    levels_.push_back({nodes, children});
    children = divide_up(children, kFanOut);
    nodes += children;
  } while (children > 1);
  identical_.resize(nodes);

  choose_frame(boxes);
  if (is_double_) {
    fill(std::move(boxes), doubles_, run);
  } else {
    fill(std::move(boxes), floats_, run);
  }
}

std::span<std::int32_t> Index::rows_of(std::size_t cell, std::size_t cell_rows) {
  const std::size_t first = cell * cell_rows;
  return std::span(order_).subspan(first, std::min(cell_rows, size() - first));
}

// The frame affects only speed: it puts typical leaves where float32 resolves them best.
void Index::choose_frame(const Boxes& leaves) {
  const std::size_t width = points_->width;
  std::vector<double> values;
  for (std::size_t f = 0; f < width; ++f) {
    values.clear();
    for (std::size_t i = 0; i < size(); i += divide_up(size(), 15)) {
      values.push_back((*points_)[order_[i]][f]);
    }
    center_.push_back(median(values));
  }

  values.clear();
  std::size_t blurred = 0;
  for (std::size_t leaf = 0; leaf < leaves.low.count; ++leaf) {
    const double diagonal = squared_distance(leaves.low[leaf], leaves.high[leaf], width);
    if (diagonal == 0) continue;
    values.push_back(diagonal);
    if (diagonal < 0x1p-28 * squared_distance(leaves.low[leaf], center_.data(), width)) ++blurred;
  }
  if (!values.empty()) scale_ = std::ldexp(1.0, std::min(-std::ilogb(median(values)) / 2, 400));
  is_double_ = blurred > 2 + (leaves.low.count / 1024);
  if (is_double_) center_.assign(width, 0.0);
}

template <class Real>
void Index::fill(Boxes boxes, Buffer<Real>& cells, const Run& run) {
  constexpr Real kAbsent = std::numeric_limits<Real>::infinity();
  const std::size_t width = points_->width;
  const std::size_t leaves = levels_[0].children;
  const auto framed = [&](double value, std::size_t f) {
    return static_cast<Real>((value - center_[f]) * scale_);
  };
  cells.resize(((leaves * kLeafRows) + (identical_.size() * 2 * kFanOut)) * width);

  Real* const all_boxes = cells.data() + (leaves * kLeafRows * width);
  std::fill(all_boxes, cells.data() + cells.size(), kAbsent);
  std::size_t child_rows = kLeafRows;
  for (const TreeLevel& level : levels_) {
    const std::size_t nodes = divide_up(level.children, kFanOut);
    Boxes parents{Matrix(nodes, width, kInfinity), Matrix(nodes, width, -kInfinity)};
    for (std::size_t child = 0; child < level.children; ++child) {
      const std::size_t node = child / kFanOut;
      const double* low = boxes.low[child];
      const double* high = boxes.high[child];
      Real* box = all_boxes + ((level.first_node + node) * width * 2 * kFanOut) + (child % kFanOut);
      for (std::size_t f = 0; f < width; ++f, box += 2 * kFanOut) {
        box[0] = framed(low[f], f);
        box[kFanOut] = framed(high[f], f);
        parents.low[node][f] = std::min(parents.low[node][f], low[f]);
        parents.high[node][f] = std::max(parents.high[node][f], high[f]);
      }
      if (std::equal(low, low + width, high)) {
        identical_[level.first_node + node] |= 1U << (child % kFanOut);
        const std::span<std::int32_t> copies = rows_of(child, child_rows);
        if (!std::is_sorted(copies.begin(), copies.end())) std::sort(copies.begin(), copies.end());
      }
    }
    boxes = std::move(parents);
    child_rows *= kFanOut;
  }

  parallel_for(run, "indexing", leaves, kLeavesPerStep, [&](std::size_t begin, std::size_t end) {
    for (std::size_t leaf = begin; leaf < end; ++leaf) {
      Real* block = cells.data() + (leaf * kLeafRows * width);
      const std::span<const std::int32_t> rows = rows_of(leaf, kLeafRows);
      for (const std::int32_t row : rows) prefetch(points_->row(row));
      if (rows.size() < kLeafRows) std::fill_n(block, kLeafRows * width, kAbsent);
      for (std::size_t lane = 0; lane < rows.size(); ++lane) {
        const double* point = (*points_)[rows[lane]];
        for (std::size_t f = 0; f < width; ++f) block[(f * kLeafRows) + lane] = framed(point[f], f);
      }
    }
  });
}

std::size_t Index::search(Queries queries, std::size_t k, Table<Neighbor>& out) const {
  k = std::min(k, size());
  out.reshape(queries.size(), k);
  if (k == 0) return 0;
  const Scratch<SearchMemory> memory;
  if (queries.empty()) {
    memory->prepare(k, points_->width, 1);
    return 0;
  }

  const std::size_t leaf_cells = levels_[0].children * kLeafRows * points_->width;
  const TreeView tree{
      .rows = points_->cells.data(),
      .order = order_.data(),
      .size = size(),
      .width = points_->width,
      .center = center_.data(),
      .scale = scale_,
      .is_double = is_double_,
      .leaves = is_double_ ? static_cast<const void*>(doubles_.data()) : floats_.data(),
      .boxes = is_double_ ? static_cast<const void*>(&doubles_[leaf_cells]) : &floats_[leaf_cells],
      .identical = identical_.data(),
      .levels = levels_.data(),
      .depth = levels_.size()};
  std::size_t leaves = 0;
  for (std::size_t first = 0; first < queries.size(); first += kMaxQueries) {
    const std::size_t count = std::min(kMaxQueries, queries.size() - first);
    leaves += kernels().search(tree, &queries[first], count, k, out[first], *memory);
  }
  return leaves * kLeafRows;
}

void Index::search_others(std::span<const std::int32_t> rows, std::size_t k,
                          Table<Neighbor>& out) const {
  const Scratch<std::vector<const double*>> queries;
  queries->clear();
  for (const std::int32_t row : rows) {
    queries->push_back((*points_)[row]);
    prefetch(points_->row(row));
  }
  search(*queries, k + 1, out);

  // A row with many copies may be missing from its own list; then the last entry goes instead.
  const std::size_t others = out.width - 1;
  Neighbor* kept = out.cells.data();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Neighbor* found = out[i];
    std::size_t skipped = 0;
    for (std::size_t j = 0; j < others; ++j) {
      if (found[j].row == rows[i]) skipped = 1;
      *kept++ = found[j + skipped];
    }
  }
  out.reshape(rows.size(), others);
}

}  // namespace lpdcs
