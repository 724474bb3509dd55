#include "classifiers/local_vote.hpp"

#include <algorithm>

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

constexpr double kSimilarBehavior = 0.7;  // MCB's default threshold.
// Each member removes a row, so up to 2,047 rows this is room for any number that SGH makes.
constexpr std::size_t kReservedWords = 65536;

}  // namespace

void LocalVote::reserve(std::size_t rows, std::size_t width, std::size_t classes) {
  if (rows <= reserved_rows_ && width == reserved_width_ && classes <= reserved_classes_) return;
  sample_.reset(rows + 1, width, classes);
  sgh_.prepare(sample_);
  rows_.reserve(rows);
  labels_.resize(rows);
  competences_.resize(rows);
  verdicts_.reserve(std::min(rows, divide_up(kReservedWords, words_for(rows + 1))), rows + 1);
  reserved_rows_ = rows;
  reserved_width_ = width;
  reserved_classes_ = classes;
}

void LocalVote::start(const double* query, std::size_t rows, std::size_t width,
                      std::span<const ClassIndex> classes, std::size_t leader) {
  leader_ = leader;
  classes_ = classes;
  rows_.clear();
  sample_.reset(rows + 1, width, classes.size());
  sample_.add_unlabelled(query);
  sgh_.prepare(sample_);
}

void LocalVote::record_plane() {
  const Sgh::Plane& plane = sgh_.plane();
  const std::size_t member = verdicts_.members++;
  if (member == verdicts_.hits.count) verdicts_.reserve(2 * member, reserved_rows_ + 1);
  const bool is_positive = has_bit(plane.side.data(), 0);
  const Word flip = is_positive ? 0 : ~Word{0};
  labels_[member] = classes_[is_positive ? plane.positive : plane.negative];
  for (std::size_t w = 0; w < verdicts_.words; ++w) {
    verdicts_.hits[member][w] = plane.hits[w];
    verdicts_.agrees[member][w] = (plane.side[w] ^ flip) & verdicts_.region[w];
  }
}

void LocalVote::report_plane(Explanation& explanation) const {
  const Sgh::Plane& plane = sgh_.plane();
  explanation.hyperplanes.push_back(
      {.weights = {plane.weights.begin(), plane.weights.end()},
       .bias = plane.bias,
       .negative = classes_[plane.negative],
       .positive = classes_[plane.positive],
       .neighborhood = static_cast<int>(explanation.neighborhoods.size())});
}

ClassIndex LocalVote::cast(const LocalPoolOptions& options, Explanation* explanation) {
  sgh_.start(options.pair, leader_);
  verdicts_.members = 0;
  verdicts_.words = sgh_.words();
  verdicts_.rows = static_cast<int>(rows_.size());
  for (std::size_t w = 0; w < verdicts_.words; ++w) {
    verdicts_.region[w] = lowest_bits(sample_.size() - (w * kWordBits));
  }
  verdicts_.region[0] &= ~Word{1};  // The query is no row of the region.
  while (sgh_.next()) {
    record_plane();
    if (explanation != nullptr) report_plane(*explanation);
  }

  accuracy_by(options.method, kSimilarBehavior, verdicts_, competences_.data());
  const std::size_t best = argmax(competences_.data(), verdicts_.members);
  if (explanation != nullptr) {
    explanation->neighborhoods.push_back(rows_);
    const double share = 1 / static_cast<double>(options.pool_size);
    for (std::size_t m = 0; m < verdicts_.members; ++m) {
      explanation->members.push_back({labels_[m], competences_[m], m == best ? share : 0, false});
    }
  }
  return labels_[best];
}

}  // namespace lpdcs
