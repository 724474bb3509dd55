// Weighted sums: of the columns, of kernels and of neighbors.
#include <algorithm>
#include <cmath>
#include <memory>

#include "core/checks.hpp"
#include "core/scratch.hpp"
#include "forms/stage.hpp"
#include "kernels/kernels.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {
namespace {

constexpr std::int32_t kMaxDegree = 100;

class KernelMachine {
 public:
  KernelMachine(const form::KernelSum& sum, std::size_t width)
      : kernel_(sum.kernel), gamma_(sum.gamma), offset_(sum.offset), degree_(sum.degree) {
    const std::size_t count = sum.centers.size() / width;
    require(count != 0 && sum.centers.size() % width == 0 && sum.weights.size() % count == 0,
            "a kernel sum needs whole centers, and a weight for each");
    require(kernel_ <= form::Kernel::sigmoid && gamma_ >= 0, "a kernel is out of range");
    require_between("a kernel's degree", degree_, 0, kMaxDegree);
    centers_.reset(width, round_up(count, kPadding), 0);
    weights_.reset(sum.weights.size() / count, centers_.width, 0);
    for (std::size_t at = 0; at < count; ++at) {
      for (std::size_t f = 0; f < width; ++f) centers_[f][at] = sum.centers[(at * width) + f];
      for (std::size_t out = 0; out < outputs(); ++out) {
        weights_[out][at] = sum.weights[(out * count) + at];
      }
    }
  }

  std::size_t outputs() const { return weights_.count; }

  void operator()(const double* row, double* sums) const {
    const Scratch<Similarities> scratch;
    const std::size_t count = centers_.width;
    scratch->values.resize(count);
    double* values = scratch->values.data();
    if (kernel_ == form::Kernel::gaussian) {
      kernels().squared_distances(centers_[0], count, row, centers_.count, count, values);
      kernels().decay(values, count, gamma_);
    } else {
      kernels().combine_rows(centers_[0], count, row, centers_.count, count, values);
      for (double& value : scratch->values) value = bend((gamma_ * value) + offset_);
    }
    for (std::size_t out = 0; out < outputs(); ++out) {
      sums[out] = kernels().long_dot(weights_[out], values, count);
    }
  }

 private:
  struct Similarities {
    Buffer<double> values;
  };

  double bend(double value) const {
    if (kernel_ == form::Kernel::sigmoid) return std::tanh(value);
    double power = 1;
    for (std::int32_t factors = 0; factors < degree_; ++factors) power *= value;
    return power;
  }

  form::Kernel kernel_;
  double gamma_;
  double offset_;
  std::int32_t degree_;
  Matrix centers_;  // Feature-major.
  Matrix weights_;
};

Matrix checked_points(const form::NeighborVote& vote, std::size_t width) {
  require(vote.points.size() == vote.labels.size() * width && within_limits(vote.points) &&
              all_below(vote.labels, kMaxClasses),
          "a neighbor vote needs finite points, and a label for each");
  require_between("a neighbor vote's k", vote.k, 1, static_cast<double>(vote.labels.size()));
  Matrix points(vote.labels.size(), width);
  std::ranges::copy(vote.points, points[0]);
  return points;
}

class NeighborVoter {
 public:
  NeighborVoter(const form::NeighborVote& vote, std::size_t width)
      : points_(checked_points(vote, width)),
        index_(points_, Run{}),
        labels_(vote.labels),
        classes_(std::ranges::max(labels_) + 1),
        k_(vote.k),
        by_distance_(vote.by_distance) {}

  std::size_t classes() const { return classes_; }

  void vote(const Batch& batch) const {
    require(within_limits({batch.in, batch.rows * points_.width}),
            "it cannot find the neighbors of a row with a gap");
    std::fill_n(batch.out, batch.rows * classes_, 0.0);
    const Scratch<Search> search;
    const std::size_t step = index_.queries_per_step(k_);
    for (std::size_t first = 0; first < batch.rows; first += step) {
      search->queries.resize(std::min(step, batch.rows - first));
      for (std::size_t at = 0; at < search->queries.size(); ++at) {
        search->queries[at] = batch.in + ((first + at) * points_.width);
      }
      index_.search(search->queries, k_, search->found);
      for (std::size_t at = 0; at < search->queries.size(); ++at) {
        count(search->found.row(at), batch.out + ((first + at) * classes_));
      }
    }
  }

 private:
  struct Search {
    std::vector<const double*> queries;
    Table<Neighbor> found;
  };

  void count(std::span<const Neighbor> nearest, double* votes) const {
    const bool coincides = nearest[0].squared_distance == 0;
    for (const auto& [squared_distance, row] : nearest) {
      if (by_distance_ && coincides && squared_distance != 0) return;
      votes[labels_[row]] += by_distance_ && !coincides ? 1 / std::sqrt(squared_distance) : 1;
    }
  }

  Matrix points_;
  Index index_;
  std::vector<std::int32_t> labels_;
  std::size_t classes_;
  std::size_t k_;
  bool by_distance_;
};

}  // namespace

void check_affine(const form::Affine& affine, std::size_t width) {
  require(affine.weights.size() == width * affine.biases.size(), "an affine form needs ", width,
          " weights for each output");
}

Stage compile(const form::Affine& affine, std::size_t width) {
  check_affine(affine, width);
  const std::size_t outputs = affine.biases.size();
  return row_by_row(width, outputs, [affine, width, outputs](const double* in, double* out) {
    kernels().combine_rows(affine.weights.data(), outputs, in, width, outputs, out);
    for (std::size_t at = 0; at < outputs; ++at) out[at] += affine.biases[at];
  });
}

// The terms are added in the same order, less those that are zero, so no bit changes.
Stage compile_on_places(const form::Affine& affine, std::vector<std::int32_t> sizes,
                        bool refuses_gaps) {
  const std::size_t inputs = sizes.size();
  const std::size_t outputs = affine.biases.size();
  auto map = [affine, sizes = std::move(sizes), refuses_gaps, outputs](const double* in,
                                                                       double* out) {
    const auto add = [&](std::size_t input, double value) {
      const double* weights = affine.weights.data() + (input * outputs);
      for (std::size_t at = 0; at < outputs; ++at) out[at] += weights[at] * value;
    };
    std::fill_n(out, outputs, 0.0);
    std::size_t first = 0;
    for (const std::int32_t size : sizes) {
      const double value = *in++;
      if (size == kAsItIs) {
        if (refuses_gaps) require_no_gaps({&value, 1});
        add(first++, value);
        continue;
      }
      if (value >= 0 && value < size) add(first + static_cast<std::size_t>(value), 1);
      first += size;
    }
    for (std::size_t at = 0; at < outputs; ++at) out[at] += affine.biases[at];
  };
  return row_by_row(inputs, outputs, std::move(map));
}

Stage compile(const form::KernelSum& sum, std::size_t width) {
  KernelMachine machine(sum, width);
  const std::size_t outputs = machine.outputs();
  return row_by_row(width, outputs, std::move(machine));
}

Stage compile(const form::NeighborVote& vote, std::size_t width) {
  // Shared, since the index points at the rows beside it.
  const auto voter = std::make_shared<const NeighborVoter>(vote, width);
  return {voter->classes(), [voter](const Batch& batch) { voter->vote(batch); }};
}

}  // namespace lpdcs
