// What an adaptive pool holds when it predicts a number.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/input.hpp"

namespace lpdcs {

// How much a query's neighbors' values differ: from each other, and from what the trend and the
// trees say.
using Scatter = std::array<double, 2>;

// All but the first three are in standardized units.
struct Quantity {
  double center = 0;
  double unit = 0;                // It may be negative.
  std::vector<double> targets;    // Of the stored rows, as they were given.
  std::vector<double> values;     // The mean at each stored point.
  std::vector<double> residuals;  // That, less what the trend and the boosted trees say there.

  // A query's expected error is the first of these, plus its scatter weighed by the others.
  std::vector<double> spread_weights;
  std::vector<double> errors;  // Of held-out rows over the expected ones, ascending.

  double restored(double value) const { return center + (unit * value); }
  double expected_error(const Scatter& scatter) const;

  // The multiple of it that covers this share of new rows; infinite if too few were held out.
  double margin_for(double coverage) const;

  void check(std::size_t rows) const;
};

template <class Visit>
void for_each_field(Quantity& quantity, Visit&& visit) {
  visit("center", quantity.center);
  visit("unit", quantity.unit);
  visit("targets", quantity.targets);
  visit("values", quantity.values);
  visit("residuals", quantity.residuals);
  visit("spread_weights", quantity.spread_weights);
  visit("errors", quantity.errors);
}

// The caller's targets, with wild ones reined in.
struct StandardTargets {
  StandardTargets(std::span<const double> targets, std::span<const double> weights);

  std::span<const double> given;
  double center = 0;
  double unit = 1;
  std::vector<double> values;
  Targets bins;  // For the encoding of categories, which reads classes.
  std::vector<double> bin_values;

 private:
  void sort_into_bins();
};

}  // namespace lpdcs
