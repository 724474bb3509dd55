// The pieces that a copy of another library's model is made of. Each form turns a row of numbers
// into another, and a chain applies several in turn. NaN is a gap. Tables are row-major.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace lpdcs::form {

/// The named columns, in this order.
struct Select {
  std::vector<std::int32_t> columns;
};

enum class Operation : std::uint8_t {
  subtract,
  multiply,
  divide,
  at_least,
  at_most,
  mark_gaps,
  fill_gaps
};

/// One operation on every column, each with an operand of its own. `mark_gaps` makes a gap of a
/// value that equals it, and only `fill_gaps` closes one.
struct Columnwise {
  Operation operation = Operation::subtract;
  std::vector<double> operands;
};

/// The value that stands for one column's category. A row that has none is refused.
struct Lookup {
  std::int32_t column = 0;
  std::vector<double> keys;  ///< Ascending.
  std::vector<double> values;
  std::optional<double> unseen;
  std::optional<double> gap;
};

/// For each column, as many columns as its size, with a one at the place that its value names.
struct OneHot {
  std::vector<std::int32_t> sizes;
};

/// One column, interpolated between knots, and level beyond them.
struct Curve {
  std::int32_t column = 0;
  std::vector<double> knots;  ///< Ascending.
  std::vector<double> values;
};

struct Affine {
  std::vector<double> weights;  ///< Inputs x outputs.
  std::vector<double> biases;
};

/// Split 0 is the root, unless there is only a leaf. A child is a split, or ~n for leaf n. A row
/// goes right if its feature is above the threshold or, at a split with categories, among them.
struct Tree {
  std::vector<std::int32_t> features;
  std::vector<double> thresholds;
  std::vector<std::uint8_t> gaps_right;
  std::vector<std::int32_t> left;
  std::vector<std::int32_t> right;
  std::vector<std::int32_t> category_counts;  ///< One per split, or empty.
  std::vector<std::int32_t> categories;       ///< Of each split in turn, ascending.
  std::vector<double> leaves;                 ///< Leaves x TreeSum::leaf_width.
  std::int32_t output = 0;                    ///< The first of the outputs that a leaf adds to.
  bool reads_floats = false;  ///< Whether a feature is rounded to float before it is compared.
};

/// The biases, plus the leaf of each tree in turn.
struct TreeSum {
  std::vector<Tree> trees;
  std::vector<double> biases;
  std::int32_t leaf_width = 1;
  bool single_precision = false;  ///< Whether the sums are rounded to float at every step.
};

enum class Kernel : std::uint8_t { gaussian, polynomial, sigmoid };

/// Weighted sums of exp(-gamma |x - c|^2), (gamma x.c + offset)^degree or tanh(gamma x.c + offset)
/// over the centers c.
struct KernelSum {
  Kernel kernel = Kernel::gaussian;
  double gamma = 0;
  double offset = 0;
  std::int32_t degree = 0;
  std::vector<double> centers;  ///< Centers x inputs.
  std::vector<double> weights;  ///< Outputs x centers.
};

/// The votes of the k nearest points for each label.
struct NeighborVote {
  std::vector<double> points;  ///< Points x inputs.
  std::vector<std::int32_t> labels;
  std::int32_t k = 0;
  bool by_distance = false;  ///< Votes weigh 1 / distance, and points at distance 0 vote alone.
};

/// The probabilities of one of our own models, whose columns arrive as codes: text as its position
/// among that model's categories, and times as seconds.
struct Nested {
  std::vector<std::uint8_t> file;
};

enum class Function : std::uint8_t {
  no_gaps,  ///< Changes nothing, but refuses a row with a gap.
  is_gap,
  is_positive,
  square,
  log,
  exp,
  tanh,
  logistic,
  softsign,  ///< x / (1 + |x|).
  // The rest read the whole row.
  softmax,
  shares,       ///< Divided by their sum, or equal if that is zero.
  unit_length,  ///< Divided by their Euclidean norm.
  winner,       ///< A one at the first of the largest values.
  couple,       ///< Class probabilities from those of the pairs (0, 1), (0, 2), ... (1, 2), ...
};

struct Link {
  Function function = Function::no_gaps;
};

struct Join;
using Form = std::variant<Select, Columnwise, Lookup, OneHot, Curve, Affine, TreeSum, KernelSum,
                          NeighborVote, Nested, Link, Join>;
using Chain = std::vector<Form>;

/// What several chains make of the same row, side by side or added up.
struct Join {
  std::vector<Chain> branches;
  bool adds = false;
};

}  // namespace lpdcs::form
