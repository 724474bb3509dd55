#include "input/scaler.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

template <class Term>
std::vector<double> column_means(const Matrix& rows, const Run& run, const Term& term) {
  // Partial sums of fixed blocks give the same rounding on any number of threads.
  const std::size_t block_rows = std::clamp<std::size_t>((1 << 23) / rows.width, 1, 4096);
  Matrix partial(divide_up(rows.count, block_rows), rows.width);
  parallel_for(run, "scaling", rows.count, block_rows, [&](std::size_t begin, std::size_t end) {
    std::vector<double> sums(rows.width);
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t f = 0; f < rows.width; ++f) sums[f] += term(rows[row][f], f);
    }
    std::copy(sums.begin(), sums.end(), partial[begin / block_rows]);
  });
  std::vector<double> means(rows.width);
  for (std::size_t f = 0; f < rows.width; ++f) {
    for (std::size_t block = 0; block < partial.count; ++block) means[f] += partial[block][f];
    means[f] /= static_cast<double>(rows.count);
  }
  return means;
}

}  // namespace

Scaler Scaler::fit_transform(Matrix& rows, const std::vector<bool>& chosen, const Run& run) {
  Scaler scaler{std::vector<double>(rows.width, 0.0), std::vector<double>(rows.width, 1.0)};
  if (std::find(chosen.begin(), chosen.end(), true) == chosen.end()) return scaler;

  // Measuring from the first row makes a constant column's mean exact.
  std::vector<double>& mean = scaler.mean;
  mean = column_means(rows, run, [&](double x, std::size_t f) { return x - rows[0][f]; });
  for (std::size_t f = 0; f < rows.width; ++f) mean[f] += rows[0][f];

  // Squares are taken in units of the column's own size, so that tiny columns do not underflow.
  std::vector<double> unit =
      column_means(rows, run, [&](double x, std::size_t f) { return std::abs(x - mean[f]); });
  for (double& size : unit) size = size > 1e-300 ? std::ldexp(1.0, -std::ilogb(size)) : 1;
  const std::vector<double> variance = column_means(rows, run, [&](double x, std::size_t f) {
    const double offset = (x - mean[f]) * unit[f];
    return offset * offset;
  });
  for (std::size_t f = 0; f < rows.width; ++f) {
    const double deviation = std::sqrt(variance[f]) / unit[f];
    if (!chosen[f]) {
      mean[f] = 0;
    } else if (deviation > 0) {
      scaler.deviation[f] = deviation;
    }
  }
  parallel_for(run, "scaling", rows.count, rows_per_step(rows.width),
               [&](std::size_t begin, std::size_t end) {
                 scaler.transform(rows[begin], end - begin, rows[begin]);
               });
  return scaler;
}

void Scaler::transform(const double* rows, std::size_t count, double* points) const {
  const std::size_t width = mean.size();
  for (std::size_t first = 0; first < count * width; first += width) {
    for (std::size_t f = 0; f < width; ++f) {
      points[first + f] = (rows[first + f] - mean[f]) / deviation[f];
    }
  }
  require(within_limits({points, count * width}),
          "X contains a value too large (above 1e150 in magnitude once scaled)");
}

void Scaler::unscale(double* weights, double& bias) const {
  for (std::size_t f = 0; f < mean.size(); ++f) {
    weights[f] /= deviation[f];
    bias -= weights[f] * mean[f];
  }
}

void Scaler::check(std::size_t width) const {
  require(mean.size() == width && deviation.size() == width &&
              std::all_of(deviation.begin(), deviation.end(), [](double x) { return x > 0; }),
          "the scaling does not fit the rows");
}

}  // namespace lpdcs
