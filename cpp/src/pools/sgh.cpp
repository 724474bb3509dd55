#include "pools/sgh.hpp"

#include <algorithm>

#include "core/numeric.hpp"

namespace lpdcs {

void SghRows::reset(std::size_t capacity, std::size_t width, std::size_t classes) {
  size_ = 0;
  by_row_.reset(capacity, round_up(width, kPadding), 0);
  by_feature_.reset(width, round_up(capacity, kPadding), 0);
  of_class_.reset(classes, words_for(capacity), 0);
}

void SghRows::add_unlabelled(const double* point) {
  double* row = by_row_[size_];
  double* column = by_feature_[0] + size_++;
  const std::size_t stride = by_feature_.width;
  for (std::size_t f = 0, width = by_feature_.count; f < width; ++f) {
    row[f] = column[f * stride] = point[f];
  }
}

void Sgh::prepare(const SghRows& sample) {
  sample_ = &sample;
  kernels_ = &kernels();
  const std::size_t classes = sample.of_class_.count;
  present_.reserve(classes);
  left_.resize(classes);
  remaining_.reshape(classes, sample.of_class_.width);
  centroids_.reshape(classes, sample.by_row_.width);
  centroid_distances_.reshape(classes, classes);
  plane_.weights.resize(sample.by_feature_.count);
  plane_.side.resize(sample.of_class_.width);
  plane_.hits.resize(sample.of_class_.width);
}

void Sgh::start(Pair pair, std::size_t leader) {
  pair_ = pair;
  words_ = words_for(sample_->size());
  present_.clear();
  for (std::size_t label = 0; label < remaining_.count; ++label) {
    for (std::size_t w = 0; w < words_; ++w) remaining_[label][w] = sample_->of_class_[label][w];
    update_centroid(label);
    if (left_[label] != 0) present_.push_back(label);
    if (left_[label] != 0 && label == leader) std::swap(present_.front(), present_.back());
  }
  unfinished_ = present_.size();
}

void Sgh::update_centroid(std::size_t label) {
  left_[label] = kernels_->mean_of_rows(sample_->by_row_[0], sample_->by_row_.width,
                                        remaining_[label], words_, centroids_[label]);
  if (centroid_distances_.count <= 2) return;
  for (std::size_t other = 0; other < centroid_distances_.count; ++other) {
    centroid_distances_[label][other] = centroid_distances_[other][label] = -1;
  }
}

bool Sgh::choose_pair() {
  if (present_.size() < 2) return false;
  plane_.negative = present_[0];
  plane_.positive = present_[1];
  if (present_.size() == 2) return true;

  const int needed = unfinished_ >= 2 ? 2 : 1;
  double best = kInfinity;
  for (auto first = present_.begin(); first != present_.end(); ++first) {
    for (auto second = first + 1; second != present_.end(); ++second) {
      if ((left_[*first] != 0 ? 1 : 0) + (left_[*second] != 0 ? 1 : 0) < needed) continue;
      double& distance = centroid_distances_[*first][*second];
      if (distance < 0) {
        distance = squared_distance(centroids_[*first], centroids_[*second], plane_.weights.size());
      }
      const double cost = pair_ == Pair::nearest ? distance : -distance;
      if (cost < best) {
        best = cost;
        plane_.negative = *first;
        plane_.positive = *second;
      }
    }
  }
  return true;
}

// Returns whether the pair's bisector is right on a remaining row.
bool Sgh::separate_pair() {
  const double* from = centroids_[plane_.negative];
  const double* to = centroids_[plane_.positive];
  const Matrix& columns = sample_->by_feature_;
  double* weights = plane_.weights.data();
  double offset = 0;
  for (std::size_t f = 0; f < columns.count; ++f) {
    const double weight = to[f] - from[f];
    offset += weight * (to[f] + from[f]);
    weights[f] = weight;
  }
  if (offset == 0 && std::equal(from, from + columns.count, to)) return false;
  plane_.bias = -0.5 * offset;
  kernels_->positive_side(columns[0], columns.width, weights, columns.count, sample_->size(),
                          plane_.bias, plane_.side.data());

  Word removed = 0;
  for (std::size_t w = 0; w < words_; ++w) {
    const Word side = plane_.side[w];
    const Word hits = (side & sample_->of_class_[plane_.positive][w]) |
                      (~side & sample_->of_class_[plane_.negative][w]);
    removed |= hits & (remaining_[plane_.negative][w] | remaining_[plane_.positive][w]);
    plane_.hits[w] = hits;
  }
  return removed != 0;
}

void Sgh::make_constant() {
  const auto has_fewer = [&](std::size_t a, std::size_t b) { return left_[a] < left_[b]; };
  plane_.negative = plane_.positive =
      *std::max_element(present_.begin(), present_.end(), has_fewer);
  std::fill(plane_.weights.begin(), plane_.weights.end(), 0.0);
  plane_.bias = 0;
  for (std::size_t w = 0; w < words_; ++w) {
    plane_.side[w] = 0;
    plane_.hits[w] = sample_->of_class_[plane_.negative][w];
  }
}

bool Sgh::next() {
  if (unfinished_ == 0) return false;
  if (!choose_pair() || !separate_pair()) make_constant();
  for (const std::size_t label : {plane_.negative, plane_.positive}) {
    if (left_[label] == 0) continue;
    for (std::size_t w = 0; w < words_; ++w) remaining_[label][w] &= ~plane_.hits[w];
    update_centroid(label);
    if (left_[label] == 0) --unfinished_;
  }
  return true;
}

}  // namespace lpdcs
