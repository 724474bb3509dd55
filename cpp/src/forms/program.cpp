#include "forms/program.hpp"

#include <algorithm>
#include <utility>

#include "core/checks.hpp"
#include "core/scratch.hpp"
#include "forms/stage.hpp"

namespace lpdcs {
namespace {

Stage compile_chain(const form::Chain& chain, std::size_t width, int depth);

Stage compile_join(const form::Join& join, std::size_t inputs, int depth) {
  require(!join.branches.empty() && depth < kMaxNesting, "a join needs branches, nested at most ",
          kMaxNesting, " deep");
  std::vector<Stage> branches;
  std::size_t width = 0;
  std::size_t spare = 0;
  for (const form::Chain& chain : join.branches) {
    const Stage& branch = branches.emplace_back(compile_chain(chain, inputs, depth + 1));
    require(!join.adds || branch.width == branches[0].width, "added branches differ in width");
    width = join.adds ? branch.width : width + branch.width;
    spare = std::max(spare, branch.width + branch.spare);
  }
  auto run = [branches = std::move(branches), adds = join.adds, width](const Batch& batch) {
    if (adds) std::fill_n(batch.out, batch.rows * width, 0.0);
    double* part = batch.spare;
    double* out = batch.out;
    for (const Stage& branch : branches) {
      branch.run({batch.in, batch.rows, part, part + (batch.rows * branch.width)});
      if (adds) {
        for (std::size_t cell = 0; cell < batch.rows * width; ++cell) out[cell] += part[cell];
        continue;
      }
      for (std::size_t at = 0; at < branch.width; ++at, ++out) {
        for (std::size_t row = 0; row < batch.rows; ++row) {
          out[row * width] = part[(row * branch.width) + at];
        }
      }
    }
  };
  return {width, std::move(run), spare};
}

Stage compile_chain(const form::Chain& chain, std::size_t width, int depth) {
  if (chain.empty()) {
    return {width,
            [width](const Batch& batch) { std::copy_n(batch.in, batch.rows * width, batch.out); }};
  }
  std::vector<Stage> stages;
  std::size_t widest = 0;
  std::size_t spare = 0;
  for (const form::Form& step : chain) {
    const auto compile_step = [&]<class Step>(const Step& known) {
      if constexpr (std::is_same_v<Step, form::Join>) {
        return compile_join(known, width, depth);
      } else {
        return compile(known, width);
      }
    };
    width = stages.emplace_back(std::visit(compile_step, step)).width;
    require_between("the width of a form's result", width, 1, kMaxStageWidth);
    widest = std::max(widest, width);
    spare = std::max(spare, stages.back().spare);
  }
  if (stages.size() == 1) return std::move(stages[0]);
  auto run = [stages = std::move(stages), widest](const Batch& batch) {
    const double* in = batch.in;
    double* out = batch.spare;
    double* next = out + (batch.rows * widest);
    double* rest = next + (batch.rows * widest);
    for (const Stage& stage : stages) {
      stage.run({in, batch.rows, &stage == &stages.back() ? batch.out : out, rest});
      in = out;
      std::swap(out, next);
    }
  };
  return {width, std::move(run), (2 * widest) + spare};
}

}  // namespace

Program::Program(const form::Chain& chain, std::size_t inputs)
    : inputs_(inputs), stage_(compile_chain(chain, inputs, 0)) {}

void Program::run(const double* rows, std::size_t count, Matrix& results) const {
  // Wide stages take fewer rows at a time.
  constexpr std::size_t kSpareCells = 1 << 20;
  struct Spare : Buffer<double> {};
  const Scratch<Spare> spare;
  const std::size_t step =
      std::clamp<std::size_t>(kSpareCells / (stage_.spare + 1), 1, std::max<std::size_t>(count, 1));
  spare->resize(step * stage_.spare);
  results.reshape(count, stage_.width);
  for (std::size_t first = 0; first < count; first += step) {
    stage_.run(
        {rows + (first * inputs_), std::min(step, count - first), results[first], spare->data()});
  }
}

}  // namespace lpdcs
