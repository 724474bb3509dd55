#pragma once

#include "input/encoding.hpp"
#include "input/scaler.hpp"
#include "input/schema.hpp"

namespace lpdcs {

// From a row's codes to its point, where distances are measured: encode, then scale.
struct Space {
  Encoding encoding;
  Scaler scaler;

  void place(const Matrix& codes, Matrix& points) const {
    const double* features = encoding.apply(codes[0], codes.count, points);
    scaler.transform(features, codes.count, points[0]);
  }
};

// All that a model does to a raw row before it classifies it.
struct InputStage {
  Schema schema;
  Space space;
  // The codes of a few typical training rows, which contributions are measured against. A version 1
  // file has none.
  Matrix background = {};

  void check(std::size_t point_width) const {
    require(
        space.encoding.encoders().size() == schema.width() && space.encoding.width() == point_width,
        "the encoding does not fit the columns");
    space.scaler.check(point_width);
  }
};

template <class Visit>
void for_each_field(Space& space, Visit&& visit) {
  visit("encoding", space.encoding);
  visit("means", space.scaler.mean);
  visit("deviations", space.scaler.deviation);
}

}  // namespace lpdcs
