// Self-generating hyperplanes (Souza et al., 2017), for a whole training set or one neighborhood.
#pragma once

#include <numeric>
#include <vector>

#include "core/bits.hpp"
#include "kernels/kernels.hpp"
#include "lpdcs/labels.hpp"
#include "lpdcs/options.hpp"

namespace lpdcs {

// Rows laid out both ways, so that a centroid and a plane's verdicts are each one SIMD pass.
class SghRows {
 public:
  void reset(std::size_t capacity, std::size_t width, std::size_t classes);

  // A row of no class: every plane labels it, but none learns from it.
  void add_unlabelled(const double* point);
  void add(const double* point, std::size_t label) {
    set_bit(of_class_[label], size_);
    add_unlabelled(point);
  }

  std::size_t size() const { return size_; }

 private:
  friend class Sgh;

  std::size_t size_ = 0;
  Matrix by_row_;
  Matrix by_feature_;
  Table<Word> of_class_;
};

class Sgh {
 public:
  struct Plane {
    std::size_t negative = 0;
    std::size_t positive = 0;  // Equal to `negative` for a constant classifier.
    Buffer<double> weights;
    double bias = 0;
    Buffer<Word> side;  // The rows it labels `positive`; none for a constant classifier.
    Buffer<Word> hits;
  };

  // Sizes the memory for a sample's capacity.
  void prepare(const SghRows& sample);

  // Starts on the rows that the prepared sample has now. Ties go to the `leader`, a class.
  void start(Pair pair, std::size_t leader);

  // Makes the next member. Returns false once some member is right on every row.
  bool next();

  const Plane& plane() const { return plane_; }
  std::size_t rows_left() const { return std::reduce(left_.begin(), left_.end()); }
  std::size_t words() const { return words_; }

 private:
  void update_centroid(std::size_t label);
  bool choose_pair();
  bool separate_pair();
  void make_constant();

  const SghRows* sample_ = nullptr;
  const Kernels* kernels_ = nullptr;
  Pair pair_ = Pair::nearest;
  std::size_t words_ = 0;
  std::size_t unfinished_ = 0;
  std::vector<std::size_t> present_;
  Buffer<std::size_t> left_;
  Table<Word> remaining_;
  Matrix centroids_;
  Matrix centroid_distances_;  // Squared; negative when out of date.
  Plane plane_;
};

}  // namespace lpdcs
