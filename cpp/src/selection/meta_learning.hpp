#pragma once

#include "lpdcs/run.hpp"
#include "selection/evidence.hpp"

namespace lpdcs {

// Trains META-DES's meta-classifier: the host's if it has one, otherwise multinomial naive Bayes,
// whose weights it returns.
std::vector<double> learn_meta_classifier(const SelectionSet& set, const Supports& supports,
                                          const SelectionOptions& options, const Run& run);

// Writes [feature][member] as one example per member.
void write_examples(const Matrix& features, double* examples);

}  // namespace lpdcs
