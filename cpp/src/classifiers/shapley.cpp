#include "classifiers/shapley.hpp"

#include "core/checks.hpp"
#include "core/input.hpp"
#include "core/lookup.hpp"
#include "core/numeric.hpp"
#include "core/random.hpp"

namespace lpdcs {
namespace {

constexpr const char* kStage = "weighing columns";
constexpr std::size_t kLeastWalks = 64;

// Each order is followed by its reverse, so that of any two columns each comes first equally often.
Table<std::int32_t> draw_orders(std::size_t walks, std::size_t width) {
  Table<std::int32_t> orders(walks, width);
  std::vector<std::int32_t> order = row_numbers(width);
  Random random(0);
  for (std::size_t walk = 0; walk < walks; ++walk) {
    if (walk % 2 == 0) {
      random.shuffle(order);
    } else {
      std::reverse(order.begin(), order.end());
    }
    std::copy(order.begin(), order.end(), orders[walk]);
  }
  return orders;
}

// Gathers rows into calls of the size that the model likes.
class Evaluator {
 public:
  using Receive = std::function<void(std::span<const double> outputs)>;

  Evaluator(const Outcome& outcome, std::size_t width, const Job& job, Receive receive)
      : outcome_(outcome), job_(job), receive_(std::move(receive)), codes_(0, width) {}

  void add(std::span<const double> row) {
    codes_.reshape(codes_.count + 1, codes_.width);
    std::copy(row.begin(), row.end(), codes_[codes_.count - 1]);
    if (codes_.count == outcome_.rows_per_call) flush();
  }

  void flush() {
    if (codes_.count == 0) return;
    job_.checkpoint();
    outputs_.reshape(codes_.count, outcome_.outputs);
    outcome_.evaluate(codes_, job_, outputs_[0]);
    for (std::size_t row = 0; row < codes_.count; ++row) receive_(outputs_.row(row));
    codes_.reshape(0, codes_.width);
  }

 private:
  const Outcome& outcome_;
  const Job& job_;
  Receive receive_;
  Matrix codes_;
  Matrix outputs_;
};

class Walks {
 public:
  Walks(const Outcome& outcome, const Matrix& typical, const Job& job)
      : outcome_(outcome),
        typical_(typical),
        job_(job),
        orders_(draw_orders(round_up(kLeastWalks, typical.count), typical.width)),
        at_typical_(evaluate(typical)) {}

  Contributions to(const Matrix& query) const {
    const Matrix at_query = evaluate(query);
    const std::size_t output = argmax(at_query[0], at_query.width);
    const std::vector<double> on_the_way = outputs_on_the_way(query[0], output);

    Contributions found{0, std::vector<double>(query.width)};
    auto next = on_the_way.begin();
    for (std::size_t walk = 0; walk < orders_.count; ++walk) {
      double before = at_typical_[walk % typical_.count][output];
      found.base += before;
      const std::vector<std::int32_t> columns = steps(walk, query[0]);
      for (const std::int32_t column : columns) {
        const double after = column == columns.back() ? at_query[0][output] : *next++;
        found.shares[column] += after - before;
        before = after;
      }
    }
    found.base /= static_cast<double>(orders_.count);
    for (double& share : found.shares) share /= static_cast<double>(orders_.count);
    return found;
  }

 private:
  Matrix evaluate(const Matrix& rows) const {
    Matrix all(rows.count, outcome_.outputs);
    double* next = all[0];
    Evaluator evaluator(outcome_, rows.width, job_, [&](std::span<const double> outputs) {
      next = std::copy(outputs.begin(), outputs.end(), next);
    });
    for (std::size_t row = 0; row < rows.count; ++row) evaluator.add(rows.row(row));
    evaluator.flush();
    return all;
  }

  // The columns that a walk changes, in order. Bits are compared, so that a gap equals a gap.
  std::vector<std::int32_t> steps(std::size_t walk, const double* query) const {
    const double* start = typical_[walk % typical_.count];
    std::vector<std::int32_t> columns(orders_[walk], orders_[walk + 1]);
    std::erase_if(columns,
                  [&](std::int32_t at) { return bits_of(start[at]) == bits_of(query[at]); });
    return columns;
  }

  // After each step of each walk but its last, which arrives at the query.
  std::vector<double> outputs_on_the_way(const double* query, std::size_t output) const {
    std::vector<double> values;
    Evaluator evaluator(outcome_, typical_.width, job_, [&](std::span<const double> outputs) {
      values.push_back(outputs[output]);
    });
    std::vector<double> mixed(typical_.width);
    for (std::size_t walk = 0; walk < orders_.count; ++walk) {
      std::copy_n(typical_[walk % typical_.count], mixed.size(), mixed.begin());
      const std::vector<std::int32_t> columns = steps(walk, query);
      for (std::size_t step = 0; step + 1 < columns.size(); ++step) {
        mixed[columns[step]] = query[columns[step]];
        evaluator.add(mixed);
      }
    }
    evaluator.flush();
    return values;
  }

  const Outcome& outcome_;
  const Matrix& typical_;
  const Job& job_;
  Table<std::int32_t> orders_;
  Matrix at_typical_;
};

}  // namespace

std::vector<Contributions> shapley_values(const Outcome& outcome, const Matrix& typical,
                                          std::size_t count, const ReadCodes& read,
                                          const Run& run) {
  Job job(run, kStage, count);
  const Walks walks(outcome, typical, job);
  std::vector<Contributions> found(count);
  job.execute(1, [&](std::size_t row, std::size_t /*end*/) {
    Matrix query(1, typical.width);
    read(row, query[0]);
    found[row] = walks.to(query);
  });
  return found;
}

std::vector<Contributions> contributions(const Predictor& predict, std::size_t outputs,
                                         const Rows& typical, const Rows& rows, const Run& run) {
  require(static_cast<bool>(predict), "the predictor is empty");
  require_between("the number of outputs", outputs, 1, kMaxClasses);
  check_shape(typical.count(), typical.width());
  check_width(rows, typical.width());
  Matrix starts(typical.count(), typical.width());
  typical.read(0, starts.count, starts[0], true);
  const auto evaluate = [&](const Matrix& mixed, const Job& /*job*/, double* out) {
    predict(mixed[0], mixed.count, out);
    require(within_limits({out, mixed.count * outputs}), "the predictor gave NaN or infinity");
  };
  // A call to the caller is dear, so it gets more rows than would stay in cache.
  constexpr std::size_t kCallFactor = 16;
  return shapley_values(
      {outputs, rows_per_step(divide_up(starts.width + outputs, kCallFactor)), evaluate}, starts,
      rows.count(), [&](std::size_t row, double* out) { rows.read(row, row + 1, out, true); }, run);
}

}  // namespace lpdcs
