#include "neighbors/tree_layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/numeric.hpp"
#include "core/parallel.hpp"
#include "core/scratch.hpp"
#include "neighbors/spatial_order.hpp"

namespace lpdcs {
namespace {

// A greater scale would let underflow in float64 matter, which the search's tolerance ignores.
constexpr int kMostScaleBits = 400;

double median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

template <class Row>
std::span<Row> rows_of(std::span<Row> order, std::size_t leaf, std::size_t leaves = 1) {
  const std::size_t first = leaf * kLeafRows;
  return order.subspan(first, std::min(leaves * kLeafRows, order.size() - first));
}

template <class Visit>
void for_each_leaf(std::span<const std::int32_t> order, const Run& run, const Visit& visit) {
  constexpr std::size_t kLeavesPerStep = 128;
  parallel_for(run, "indexing", divide_up(order.size(), kLeafRows), kLeavesPerStep,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t leaf = begin; leaf < end; ++leaf) {
                   visit(leaf, rows_of(order, leaf));
                 }
               });
}

std::vector<double> middle_of(const Matrix& points, std::span<const std::int32_t> order) {
  constexpr std::size_t kSample = 15;
  std::vector<double> middle(points.width);
  for (std::size_t f = 0; f < points.width; ++f) {
    std::array<double, kSample> values{};
    for (std::size_t i = 0; i < kSample; ++i) {
      values[i] = points[order[i * order.size() / kSample]][f];
    }
    std::nth_element(values.begin(), values.begin() + (kSample / 2), values.end());
    middle[f] = values[kSample / 2];
  }
  return middle;
}

}  // namespace

TreeLayout::TreeLayout(const Matrix& points, std::span<std::int32_t> order, const Run& run) {
  const std::size_t width = points.width;
  const std::size_t leaves = divide_up(order.size(), kLeafRows);
  std::size_t nodes = 0;
  for (std::size_t children = leaves; levels_.empty() || children > 1; nodes += children) {
    levels_.push_back({nodes, children});
    children = divide_up(children, kFanOut);
  }
  earlier_copies_.assign(nodes * kFanOut, std::numeric_limits<std::int32_t>::max());

  Boxes boxes{Matrix(leaves, width), Matrix(leaves, width)};
  for_each_leaf(order, run, [&](std::size_t leaf, std::span<const std::int32_t> rows) {
    bounding_box(points, rows, boxes.low[leaf], boxes.high[leaf]);
  });
  count_copies(boxes, order);
  choose_frame(points, order, boxes);

  const std::size_t box_cells = nodes * width * 2 * kFanOut;
  const std::size_t leaf_cells = precision_ == Precision::int16 ? 0 : width * kLeafRows;
  const auto fill = [&](auto& cells) {
    cells.resize(box_cells + (leaves * leaf_cells));
    fill_boxes(std::move(boxes), cells);
    if (leaf_cells == 0) return;
    for_each_leaf(order, run, [&](std::size_t leaf, std::span<const std::int32_t> rows) {
      fill_leaf(points, rows, &cells[box_cells + (leaf * leaf_cells)]);
    });
  };
  if (precision_ == Precision::float64) {
    fill(doubles_);
  } else {
    fill(floats_);
  }
  if (precision_ == Precision::int16) fill_integer_leaves(points, order, run);
}

void TreeLayout::fill_integer_leaves(const Matrix& points, std::span<const std::int32_t> order,
                                     const Run& run) {
  const std::size_t width = points.width;
  const std::size_t leaves = levels_[0].children;
  pairs_.resize(leaves * pair_columns(width) * kLeafRows);
  std::vector<float> longest(leaves);
  for_each_leaf(order, run, [&](std::size_t leaf, std::span<const std::int32_t> rows) {
    longest[leaf] = fill_leaf(points, rows, &pairs_[leaf * pair_columns(width) * kLeafRows]);
  });
  radius_ = std::sqrt(*std::max_element(longest.begin(), longest.end()));
}

TreeView TreeLayout::view(const Matrix& points, std::span<const std::int32_t> order) const {
  const std::size_t box_cells = 2 * earlier_copies_.size() * points.width;
  TreeView tree{.rows = points.cells.data(),
                .order = order.data(),
                .width = points.width,
                .center = center_.data(),
                .scale = scale_,
                .precision = precision_,
                .radius = radius_,
                .leaves = pairs_.data(),
                .boxes = floats_.data(),
                .earlier_copies = earlier_copies_.data(),
                .levels = levels_.data(),
                .depth = levels_.size()};
  if (precision_ == Precision::float32) tree.leaves = &floats_[box_cells];
  if (precision_ == Precision::float64) {
    tree.boxes = doubles_.data();
    tree.leaves = &doubles_[box_cells];
  }
  return tree;
}

// Of many copies of one row, only the first k can be neighbors.
void TreeLayout::count_copies(const Boxes& leaves, std::span<std::int32_t> order) {
  const std::size_t count = leaves.low.count;
  const auto copies_of = [&](std::size_t original, std::size_t leaf) {
    return std::ranges::equal(leaves.low.row(original), leaves.low.row(leaf)) &&
           std::ranges::equal(leaves.low.row(original), leaves.high.row(leaf));
  };
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    earlier_copies_[first] = 0;
    end = first + 1;
    if (copies_of(first, first)) {
      for (; end < count && copies_of(first, end); ++end) {
        earlier_copies_[end] = static_cast<std::int32_t>((end - first) * kLeafRows);
      }
      const std::span<std::int32_t> copies = rows_of(order, first, end - first);
      if (!std::is_sorted(copies.begin(), copies.end())) std::sort(copies.begin(), copies.end());
    }
  }
  // The next level's places follow those of this one, and there is one for each node here.
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    for (std::size_t child = 0; child < levels_[level].children; ++child) {
      const std::int32_t* below =
          &earlier_copies_[(levels_[level - 1].first_node + child) * kFanOut];
      earlier_copies_[(levels_[level].first_node * kFanOut) + child] =
          *std::min_element(below, below + kFanOut);
    }
  }
}

// The frame and the precision affect only speed. A precision serves if it blurs few leaves, which
// are those too small for it to tell their rows apart.
void TreeLayout::choose_frame(const Matrix& points, std::span<const std::int32_t> order,
                              const Boxes& leaves) {
  const std::size_t width = points.width;
  center_ = middle_of(points, order);
  std::vector<double> diagonals;  // Squared, as the other lengths here.
  double farthest = 0;
  std::size_t blurred_as_floats = 0;
  for (std::size_t leaf = 0; leaf < leaves.low.count; ++leaf) {
    double diagonal = 0;
    double corner = 0;
    for (std::size_t f = 0; f < width; ++f) {
      const double below = center_[f] - leaves.low[leaf][f];
      const double above = leaves.high[leaf][f] - center_[f];
      const double side = leaves.high[leaf][f] - leaves.low[leaf][f];
      diagonal += side * side;
      corner += std::max(below * below, above * above);
    }
    farthest = std::max(farthest, corner);
    if (diagonal == 0) continue;
    diagonals.push_back(diagonal);
    if (diagonal < 0x1p-28 * corner) ++blurred_as_floats;
  }
  const std::size_t few = 2 + (leaves.low.count / 1024);

  // With fewer features, the lengths that integers need cost more than the products save.
  constexpr std::size_t kFewestForIntegers = 5;
  const auto blurred_as_integers = static_cast<std::size_t>(std::ranges::count_if(
      diagonals, [&](double diagonal) { return diagonal < 0x1p-10 * farthest; }));
  const double integer_scale = kInt16Radius / std::sqrt(farthest);
  if (width >= kFewestForIntegers && blurred_as_integers <= std::min(few, diagonals.size() / 8) &&
      integer_scale < std::ldexp(1.0, kMostScaleBits)) {
    precision_ = Precision::int16;
    scale_ = integer_scale;
    return;
  }
  if (!diagonals.empty()) {
    scale_ =
        std::ldexp(1.0, std::min(-std::ilogb(median(std::move(diagonals))) / 2, kMostScaleBits));
  }
  if (blurred_as_floats > few) {
    precision_ = Precision::float64;
    center_.assign(width, 0.0);
  }
}

template <class Real>
void TreeLayout::fill_boxes(Boxes boxes, Buffer<Real>& cells) {
  const std::size_t width = boxes.low.width;
  std::fill_n(cells.begin(), 2 * earlier_copies_.size() * width, Real{});
  for (const TreeLevel& level : levels_) {
    const std::size_t nodes = divide_up(level.children, kFanOut);
    Boxes parents{Matrix(nodes, width, kInfinity), Matrix(nodes, width, -kInfinity)};
    for (std::size_t child = 0; child < level.children; ++child) {
      const std::size_t node = child / kFanOut;
      const double* low = boxes.low[child];
      const double* high = boxes.high[child];
      Real* box = &cells[((level.first_node + node) * width * 2 * kFanOut) + (child % kFanOut)];
      for (std::size_t f = 0; f < width; ++f, box += 2 * kFanOut) {
        box[0] = static_cast<Real>(framed(low[f], f));
        box[kFanOut] = static_cast<Real>(framed(high[f], f));
        parents.low[node][f] = std::min(parents.low[node][f], low[f]);
        parents.high[node][f] = std::max(parents.high[node][f], high[f]);
      }
    }
    boxes = std::move(parents);
  }
}

template <class Real>
void TreeLayout::fill_leaf(const Matrix& points, std::span<const std::int32_t> rows,
                           Real* leaf) const {
  for (const std::int32_t row : rows) prefetch(points.row(row));
  if (rows.size() < kLeafRows) {
    std::fill_n(leaf, kLeafRows * points.width, std::numeric_limits<Real>::quiet_NaN());
  }
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const double* point = points[rows[place]];
    for (std::size_t f = 0; f < points.width; ++f) {
      leaf[(f * kLeafRows) + place] = static_cast<Real>(framed(point[f], f));
    }
  }
}

float TreeLayout::fill_leaf(const Matrix& points, std::span<const std::int32_t> rows,
                            FeaturePair* leaf) const {
  const std::size_t width = points.width;
  FeaturePair* const lengths = leaf + ((pair_columns(width) - 1) * kLeafRows);
  for (const std::int32_t row : rows) prefetch(points.row(row));
  if (rows.size() < kLeafRows) {
    std::fill(leaf, lengths, FeaturePair{});
    std::fill_n(lengths, kLeafRows,
                std::bit_cast<FeaturePair>(std::numeric_limits<float>::quiet_NaN()));
  }
  const Scratch<std::vector<std::int16_t>> scratch;
  scratch->assign(round_up(width, 2), 0);
  std::int16_t* const whole = scratch->data();
  float longest = 0;
  for (std::size_t place = 0; place < rows.size(); ++place) {
    constexpr double kRounder = 0x1.8p52;  // Adding this leaves a double no fraction.
    const double* point = points[rows[place]];
    std::int32_t squares = 0;
    for (std::size_t f = 0; f < width; ++f) {
      whole[f] = static_cast<std::int16_t>((framed(point[f], f) + kRounder) - kRounder);
      squares += whole[f] * whole[f];
    }
    for (std::size_t f = 0; f < width; f += 2) {
      std::memcpy(&leaf[(f / 2 * kLeafRows) + place], whole + f, sizeof(FeaturePair));
    }
    lengths[place] = std::bit_cast<FeaturePair>(static_cast<float>(squares));
    longest = std::max(longest, static_cast<float>(squares));
  }
  return longest;
}

}  // namespace lpdcs
