#pragma once

#include "lpdcs/run.hpp"
#include "selection/rule.hpp"

namespace lpdcs {

// Trains META-DES's meta-classifier: the host's if it has one, otherwise multinomial naive Bayes,
// which fills set.meta_weights.
void learn_meta_classifier(SelectionSet& set, const SelectionOptions& options, const Run& run);

// Writes [feature][member] as one example per member.
void write_examples(const Matrix& features, double* examples);

}  // namespace lpdcs
