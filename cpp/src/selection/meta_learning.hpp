#pragma once

#include "lpdcs/run.hpp"
#include "selection/meta_gaussian.hpp"
#include "selection/query_context.hpp"

namespace lpdcs {

// At most one of the two is there, and neither if the host scores.
struct MetaClassifier {
  // Multinomial naive Bayes, as a weight per binned meta-feature and a bias.
  std::vector<double> binned_weights;
  std::optional<GaussianBayes> gaussian;
};

template <class Visit>
void for_each_field(MetaClassifier& classifier, Visit&& visit) {
  visit("binned_weights", classifier.binned_weights);
  visit("gaussian", classifier.gaussian);
}

// Trains META-DES's meta-classifier: the host's if it has one, otherwise naive Bayes.
MetaClassifier learn_meta_classifier(const SelectionSet& set, const Supports& supports,
                                     const SelectionOptions& options, const Run& run);

// Writes [feature][member] as one example per member.
void write_examples(const Matrix& features, double* examples);

}  // namespace lpdcs
