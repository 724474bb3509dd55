#include "input/encoding.hpp"

#include <array>
#include <cmath>

namespace lpdcs {
namespace {

// One column of some rows, and where its features go.
struct Strip {
  const double* codes;
  std::size_t code_stride;
  std::size_t count;
  double* features;
  std::size_t feature_stride;
};

void encode(const NumberEncoder& encoder, const Strip& strip) {
  const Fence fence = encoder.fence.value_or(Fence());
  for (std::size_t row = 0; row < strip.count; ++row) {
    const double code = strip.codes[row * strip.code_stride];
    double* features = strip.features + (row * strip.feature_stride);
    features[0] = std::isnan(code) ? encoder.fill : fence.tamed(code);
    if (encoder.gap_mark != 0) features[1] = std::isnan(code) ? encoder.gap_mark : 0;
  }
}

void encode(const CategoryEncoder& encoder, const NumberLookup& lookup, const Strip& strip) {
  const std::size_t width = encoder.width();
  for (std::size_t row = 0; row < strip.count && width != 0; ++row) {
    const std::int32_t found = lookup.find(bits_of(strip.codes[row * strip.code_stride]));
    const double* own = encoder.features[found < 0 ? encoder.codes.size() : found];
    double* features = strip.features + (row * strip.feature_stride);
    for (std::size_t f = 0; f < width; ++f) features[f] = own[f];
  }
}

}  // namespace

bool CategoryEncoder::operator==(const CategoryEncoder& other) const {
  const auto same_bits = [](double a, double b) { return bits_of(a) == bits_of(b); };
  return std::equal(codes.begin(), codes.end(), other.codes.begin(), other.codes.end(),
                    same_bits) &&
         features.cells == other.features.cells;
}

Encoding::Encoding(std::vector<Encoder> encoders)
    : encoders_(std::move(encoders)), lookups_(encoders_.size()) {
  for (std::size_t column = 0; column < encoders_.size(); ++column) {
    if (const auto* number = std::get_if<NumberEncoder>(&encoders_[column])) {
      const Fence fence = number->fence.value_or(Fence());
      require(within_limits(std::array{number->fill, number->gap_mark, fence.below, fence.above}),
              "a column's stand-in values are not finite");
      starts_.push_back(width() + number->width());
      lows_.push_back(fence.low);
      highs_.push_back(fence.high);
      continue;
    }
    const auto& category = std::get<CategoryEncoder>(encoders_[column]);
    for (const double code : category.codes) lookups_[column].add(bits_of(code));
    require(category.features.count == category.codes.size() + 1 &&
                lookups_[column].keys().size() == category.codes.size() &&
                within_limits(category.features.cells),
            "a column's features do not fit its categories");
    starts_.push_back(width() + category.width());
  }
  require(width() <= kMaxFeatures, "X has ", width(), " features once encoded; the limit is ",
          kMaxFeatures);
  if (lows_.size() != encoders_.size() || width() != encoders_.size()) lows_ = highs_ = {};
}

std::vector<std::size_t> Encoding::columns_of_features() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < encoders_.size(); ++column) {
    columns.resize(starts_[column + 1], column);
  }
  return columns;
}

bool Encoding::is_inside_fences(const double* codes, std::size_t count) const {
  const std::size_t columns = lows_.size();
  std::size_t inside = 0;
  for (std::size_t row = 0; row < count; ++row, codes += columns) {
    for (std::size_t f = 0; f < columns; ++f) {
      inside += static_cast<std::size_t>(codes[f] >= lows_[f]) &
                static_cast<std::size_t>(codes[f] <= highs_[f]);
    }
  }
  return inside == count * columns;
}

const double* Encoding::apply(const double* codes, std::size_t count, Matrix& scratch) const {
  scratch.reshape(count, width());
  if (!lows_.empty() && is_inside_fences(codes, count)) return codes;
  for (std::size_t column = 0; column < encoders_.size(); ++column) {
    const Strip strip{codes + column, encoders_.size(), count, scratch[0] + starts_[column],
                      width()};
    if (const auto* number = std::get_if<NumberEncoder>(&encoders_[column])) {
      encode(*number, strip);
    } else {
      encode(*std::get_if<CategoryEncoder>(&encoders_[column]), lookups_[column], strip);
    }
  }
  return scratch[0];
}

}  // namespace lpdcs
