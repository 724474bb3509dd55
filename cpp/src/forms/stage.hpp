// One form, checked and ready to run.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "lpdcs/forms.hpp"

namespace lpdcs {

inline constexpr int kMaxNesting = 8;
// Of the rows between two forms.
inline constexpr std::size_t kMaxStageWidth = 1'000'000;

// Row-major rows, and where their results go. The three areas do not overlap.
struct Batch {
  const double* in;
  std::size_t rows;
  double* out;
  double* spare;
};

// It owns all that it reads, and may run on many threads at once.
struct Stage {
  std::size_t width = 0;  // Of a result.
  std::function<void(const Batch&)> run;
  std::size_t spare = 0;  // The cells of Batch::spare that each row needs.
};

// Each throws unless the form is sound and reads rows of `width` numbers.
Stage compile(const form::Select& select, std::size_t width);
Stage compile(const form::Columnwise& columnwise, std::size_t width);
Stage compile(const form::Lookup& lookup, std::size_t width);
Stage compile(const form::OneHot& one_hot, std::size_t width);
Stage compile(const form::Curve& curve, std::size_t width);
Stage compile(const form::Affine& affine, std::size_t width);
Stage compile(const form::TreeSum& sum, std::size_t width);
Stage compile(const form::KernelSum& sum, std::size_t width);
Stage compile(const form::NeighborVote& vote, std::size_t width);
Stage compile(const form::Nested& nested, std::size_t width);
Stage compile(const form::Link& link, std::size_t width);

// `affine` as it would read one-hot rows, from their places alone. `sizes` has an entry for each
// column that arrives: as in form::OneHot, or kAsItIs for a plain number.
inline constexpr std::int32_t kAsItIs = -1;
Stage compile_on_places(const form::Affine& affine, std::vector<std::int32_t> sizes,
                        bool refuses_gaps);

void check_affine(const form::Affine& affine, std::size_t width);
void require_no_gaps(std::span<const double> cells);

// A stage that calls transform(row, result) for each row.
template <class Transform>
Stage row_by_row(std::size_t inputs, std::size_t outputs, Transform transform) {
  return {outputs, [inputs, outputs, transform = std::move(transform)](const Batch& batch) {
            for (std::size_t row = 0; row < batch.rows; ++row) {
              transform(batch.in + (row * inputs), batch.out + (row * outputs));
            }
          }};
}

}  // namespace lpdcs
