// The functions that have no parameters.
#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "forms/stage.hpp"

namespace lpdcs {
namespace {

template <class Function>
Stage each_cell(std::size_t width, Function function) {
  return {width, [width, function](const Batch& batch) {
            std::transform(batch.in, batch.in + (batch.rows * width), batch.out, function);
          }};
}

template <class Change>
Stage each_row(std::size_t width, Change change) {
  return row_by_row(width, width, [width, change](const double* in, double* out) {
    std::copy_n(in, width, out);
    change(std::span(out, width));
  });
}

Stage without_gaps(std::size_t width) {
  return {width, [width](const Batch& batch) {
            const std::span cells(batch.in, batch.rows * width);
            require_no_gaps(cells);
            std::ranges::copy(cells, batch.out);
          }};
}

void scale_to_unit_length(std::span<double> row) {
  const double length = std::sqrt(dot(row.data(), row.data(), row.size()));
  if (length < 10 * std::numeric_limits<double>::epsilon()) return;
  for (double& value : row) value /= length;
}

void mark_winner(std::span<double> row) {
  const std::size_t winner = argmax(row.data(), row.size());
  std::ranges::fill(row, 0.0);
  row[winner] = 1;
}

// The second method of Wu, Lin and Weng (2004): minimize p'Qp by coordinate steps. It stops where
// LIBSVM does, well before convergence, since that decides the third digit.
void couple(const double* pairs, std::span<double> shares, double* spare) {
  const std::size_t classes = shares.size();
  double* pull = spare;  // Qp.
  double* q = spare + classes;
  std::fill_n(q, classes * classes, 0.0);
  for (std::size_t i = 0; i < classes; ++i) {
    for (std::size_t j = i + 1; j < classes; ++j) {
      const double first_wins = *pairs++;
      q[(i * classes) + i] += (1 - first_wins) * (1 - first_wins);
      q[(j * classes) + j] += first_wins * first_wins;
      q[(i * classes) + j] = q[(j * classes) + i] = -first_wins * (1 - first_wins);
    }
  }
  std::ranges::fill(shares, 1 / static_cast<double>(classes));
  const double tolerance = 0.005 / static_cast<double>(classes);
  for (std::size_t round = 0; round < std::max<std::size_t>(100, classes); ++round) {
    for (std::size_t i = 0; i < classes; ++i) pull[i] = dot(q + (i * classes), &shares[0], classes);
    double loss = dot(shares.data(), pull, classes);
    const auto is_settled = [&](double own) { return std::abs(own - loss) < tolerance; };
    if (std::all_of(pull, pull + classes, is_settled)) return;
    for (std::size_t i = 0; i < classes; ++i) {
      const double* row = q + (i * classes);
      const double change = (loss - pull[i]) / row[i];
      const double total = 1 + change;
      loss = (loss + (change * ((change * row[i]) + (2 * pull[i])))) / total / total;
      shares[i] += change;
      for (std::size_t j = 0; j < classes; ++j) {
        pull[j] = (pull[j] + (change * row[j])) / total;
        shares[j] /= total;
      }
    }
  }
}

Stage coupling(std::size_t pairs) {
  std::size_t classes = 2;
  while (classes * (classes - 1) / 2 < pairs) ++classes;
  require(classes * (classes - 1) / 2 == pairs, "coupling needs a column for each pair of classes");
  const auto run = [pairs, classes](const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      couple(batch.in + (row * pairs), {batch.out + (row * classes), classes}, batch.spare);
    }
  };
  return {classes, run, classes * (classes + 1)};
}

}  // namespace

void require_no_gaps(std::span<const double> cells) {
  require(within_limits(cells), "it cannot read a gap (NaN) or an infinity. ",
          "Fill it in, or give the member an imputer");
}

Stage compile(const form::Link& link, std::size_t width) {
  using form::Function;
  switch (link.function) {
    case Function::no_gaps:
      return without_gaps(width);
    case Function::is_gap:
      return each_cell(width, [](double x) { return std::isnan(x) ? 1.0 : 0.0; });
    case Function::is_positive:
      return each_cell(width, [](double x) { return x > 0 ? 1.0 : 0.0; });
    case Function::square:
      return each_cell(width, [](double x) { return x * x; });
    case Function::log:
      return each_cell(width, [](double x) { return std::log(x); });
    case Function::exp:
      return each_cell(width, [](double x) { return std::exp(x); });
    case Function::tanh:
      return each_cell(width, [](double x) { return std::tanh(x); });
    case Function::logistic:
      return each_cell(width, [](double x) { return sigmoid(x); });
    case Function::softsign:
      return each_cell(width, [](double x) { return x / (1 + std::abs(x)); });
    case Function::softmax:
      return each_row(width, softmax);
    case Function::shares:
      return each_row(width, normalize);
    case Function::unit_length:
      return each_row(width, scale_to_unit_length);
    case Function::winner:
      return each_row(width, mark_winner);
    case Function::couple:
      return coupling(width);
  }
  refuse("a form's function is out of range");
}

}  // namespace lpdcs
