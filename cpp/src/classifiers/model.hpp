#pragma once

#include "classifiers/classifier.hpp"

namespace lpdcs {

struct Model::Data {
  InputStage input;
  std::shared_ptr<const Classifier> classifier;
  Description description;
  std::vector<Label> labels;
  std::vector<std::string> member_names;  // The description's, or else the classifier's.
};

}  // namespace lpdcs
