#pragma once

#include "core/table.hpp"
#include "forms/stage.hpp"

namespace lpdcs {

// A chain of forms, checked and ready to run. It owns all that it reads.
class Program {
 public:
  Program(const form::Chain& chain, std::size_t inputs);

  std::size_t inputs() const { return inputs_; }
  std::size_t outputs() const { return stage_.width; }

  // Gives `results` a row for each of `count` row-major rows. Throws if a form refuses one.
  void run(const double* rows, std::size_t count, Matrix& results) const;

 private:
  std::size_t inputs_;
  Stage stage_;
};

}  // namespace lpdcs
