#pragma once

#include "classifiers/classifier.hpp"

namespace lpdcs {

struct Model::Data {
  InputStage input;
  std::shared_ptr<const Classifier> classifier;
  Description description;
  std::vector<Label> labels;
};

}  // namespace lpdcs
