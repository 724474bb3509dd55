// Turns a row's codes into features: finite numbers, a few per column at most.
#pragma once

#include <variant>

#include "core/lookup.hpp"
#include "core/records.hpp"

namespace lpdcs {

// A value under `low` is wild and becomes `below`; one over `high` becomes `above`.
struct Fence {
  double low = -kInfinity;
  double high = kInfinity;
  double below = 0;
  double above = 0;

  double tamed(double value) const { return value < low ? below : value > high ? above : value; }
};

// One feature, and with a `gap_mark` a second, which is that for a gap and otherwise zero.
struct NumberEncoder {
  double fill = 0;
  double gap_mark = 0;
  std::optional<Fence> fence;

  std::size_t width() const { return gap_mark != 0 ? 2 : 1; }
};

// A row of features for each of the `codes`, and a last, neutral row for any other. A column that
// says nothing has no features.
struct CategoryEncoder {
  std::vector<double> codes;
  Matrix features{1, 0};

  std::size_t width() const { return features.width; }
  bool operator==(const CategoryEncoder& other) const;
};

using Encoder = std::variant<NumberEncoder, CategoryEncoder>;

class Encoding {
 public:
  Encoding() = default;
  explicit Encoding(std::vector<Encoder> encoders);

  // One per column.
  const std::vector<Encoder>& encoders() const { return encoders_; }
  std::size_t width() const { return starts_.back(); }
  std::size_t first_feature(std::size_t column) const { return starts_[column]; }
  std::vector<std::size_t> columns_of_features() const;

  // Returns the features of `count` rows: in `scratch`, or the codes themselves if those will do.
  const double* apply(const double* codes, std::size_t count, Matrix& scratch) const;

 private:
  bool is_inside_fences(const double* codes, std::size_t count) const;

  std::vector<Encoder> encoders_;
  std::vector<std::size_t> starts_{0};
  std::vector<NumberLookup> lookups_;
  std::vector<double> lows_;  // These two are empty unless every column is one number.
  std::vector<double> highs_;
};

template <class Visit>
void for_each_field(Fence& fence, Visit&& visit) {
  visit("low", fence.low);
  visit("high", fence.high);
  visit("below", fence.below);
  visit("above", fence.above);
}

inline const char* kind_name(const NumberEncoder& /*tag*/) { return "number"; }
template <class Visit>
void for_each_field(NumberEncoder& encoder, Visit&& visit) {
  visit("fill", encoder.fill);
  visit("gap_mark", encoder.gap_mark);
  visit("fence", encoder.fence);
}

inline const char* kind_name(const CategoryEncoder& /*tag*/) { return "category"; }
template <class Visit>
void for_each_field(CategoryEncoder& encoder, Visit&& visit) {
  visit("codes", encoder.codes);
  visit("features", encoder.features);
}

inline Value as_value(const Encoding& encoding) { return to_value(encoding.encoders()); }

inline void read_value(std::string_view name, const Value& value, Encoding& encoding) {
  encoding = Encoding(from_value<std::vector<Encoder>>(name, value));
}

}  // namespace lpdcs
