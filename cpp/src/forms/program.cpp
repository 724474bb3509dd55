#include "forms/program.hpp"

#include <algorithm>
#include <utility>

#include "core/checks.hpp"
#include "core/scratch.hpp"
#include "forms/stage.hpp"

namespace lpdcs {
namespace {

using Steps = std::span<const form::Form>;

Stage compile_chain(Steps steps, std::size_t width, int depth);

void check_stage_width(std::size_t width) {
  require_between("the number of columns between two steps", width, 1, kMaxStageWidth);
}

Stage joined(std::vector<Stage> branches, bool adds) {
  std::size_t width = 0;
  std::size_t spare = 0;
  for (const Stage& branch : branches) {
    require(!adds || branch.width == branches[0].width, "added branches differ in width");
    width = adds ? branch.width : width + branch.width;
    spare = std::max(spare, branch.width + branch.spare);
  }
  auto run = [branches = std::move(branches), adds, width](const Batch& batch) {
    if (adds) std::fill_n(batch.out, batch.rows * width, 0.0);
    double* part = batch.spare;
    double* out = batch.out;
    for (const Stage& branch : branches) {
      branch.run({batch.in, batch.rows, part, part + (batch.rows * branch.width)});
      if (adds) {
        for (std::size_t cell = 0; cell < batch.rows * width; ++cell) out[cell] += part[cell];
        continue;
      }
      for (std::size_t row = 0; row < batch.rows; ++row) {
        for (std::size_t at = 0; at < branch.width; ++at) {
          out[(row * width) + at] = part[(row * branch.width) + at];
        }
      }
      out += branch.width;
    }
  };
  return {width, std::move(run), spare};
}

template <class CompileBranch>
Stage compile_join(const form::Join& join, int depth, const CompileBranch& compile_branch) {
  require(!join.branches.empty(), "a join needs branches");
  require(depth < kMaxNesting, "wrappers may be nested at most ", kMaxNesting, " deep");
  std::vector<Stage> branches;
  branches.reserve(join.branches.size());
  for (const form::Chain& chain : join.branches) branches.push_back(compile_branch(chain));
  return joined(std::move(branches), join.adds);
}

Stage compile_step(const form::Form& step, std::size_t width, int depth) {
  const auto compile_known = [&]<class Step>(const Step& known) {
    if constexpr (std::is_same_v<Step, form::Join>) {
      return compile_join(known, depth,
                          [&](Steps branch) { return compile_chain(branch, width, depth + 1); });
    } else {
      return compile(known, width);
    }
  };
  return std::visit(compile_known, step);
}

template <class Form>
const Form* form_at(Steps steps, std::size_t at) {
  return at < steps.size() ? std::get_if<Form>(&steps[at]) : nullptr;
}

// A one-hot form of many columns, at the end of these steps. A few are faster written out.
const form::OneHot* wide_one_hot(Steps steps) {
  constexpr std::int32_t kFewColumns = 64;
  const auto* one_hot = form_at<form::OneHot>(steps, steps.size() - 1);
  const auto is_wide = [](std::int32_t size) { return size > kFewColumns; };
  return one_hot != nullptr && std::ranges::any_of(one_hot->sizes, is_wide) ? one_hot : nullptr;
}

// If the steps begin with wide one-hot columns that only an affine form reads, adds stages that
// never write those columns out. Returns how many of the steps they stand for.
std::size_t add_affine_of_one_hot(Steps steps, std::size_t width, int depth,
                                  std::vector<Stage>& stages) {
  const auto* join = form_at<form::Join>(steps, 0);
  const bool is_wide = join != nullptr
                           ? !join->adds && std::ranges::any_of(join->branches, wide_one_hot)
                           : wide_one_hot(steps.first(1)) != nullptr;
  const auto* link = form_at<form::Link>(steps, 1);
  const bool refuses_gaps = link != nullptr && link->function == form::Function::no_gaps;
  const std::size_t count = refuses_gaps ? 3 : 2;
  const auto* affine = form_at<form::Affine>(steps, count - 1);
  // Zero times an infinite weight is not zero.
  if (!is_wide || affine == nullptr || !within_limits(affine->weights)) return 0;

  std::vector<std::int32_t> sizes;
  std::size_t written_out = 0;
  const auto up_to_places = [&](Steps branch) {
    const form::OneHot* one_hot = wide_one_hot(branch);
    if (one_hot == nullptr) {
      Stage plain = compile_chain(branch, width, depth + 1);
      sizes.insert(sizes.end(), plain.width, kAsItIs);
      written_out += plain.width;
      return plain;
    }
    Stage places = compile_chain(branch.first(branch.size() - 1), width, depth + 1);
    written_out += compile(*one_hot, places.width).width;
    sizes.insert(sizes.end(), one_hot->sizes.begin(), one_hot->sizes.end());
    return places;
  };
  stages.push_back(join != nullptr ? compile_join(*join, depth, up_to_places)
                                   : up_to_places(steps.first(1)));
  check_stage_width(written_out);
  check_affine(*affine, written_out);
  stages.push_back(compile_on_places(*affine, std::move(sizes), refuses_gaps));
  return count;
}

Stage compile_chain(Steps steps, std::size_t width, int depth) {
  if (steps.empty()) {
    return {width,
            [width](const Batch& batch) { std::copy_n(batch.in, batch.rows * width, batch.out); }};
  }
  std::vector<Stage> stages;
  while (!steps.empty()) {
    const std::size_t fused = add_affine_of_one_hot(steps, width, depth, stages);
    if (fused == 0) stages.push_back(compile_step(steps[0], width, depth));
    steps = steps.subspan(std::max<std::size_t>(fused, 1));
    width = stages.back().width;
    check_stage_width(width);
  }
  const std::size_t widest = std::ranges::max_element(stages, {}, &Stage::width)->width;
  const std::size_t spare = std::ranges::max_element(stages, {}, &Stage::spare)->spare;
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
