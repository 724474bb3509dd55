#include "core/fields.hpp"
#include "core/input.hpp"
#include "core/parallel.hpp"
#include "lpdcs/pool.hpp"
#include "pools/sgh.hpp"

namespace lpdcs {

Pool train_sgh(const Rows& rows, const Labels& labels, Pair pair, const Run& run) {
  // Every round compares all pairs of classes.
  constexpr std::size_t kMostClasses = 1000;
  const Targets targets(labels);
  require(pair == Pair::nearest || pair == Pair::farthest, "pair is out of range");
  require(targets.classes <= kMostClasses, "y has ", targets.classes,
          " classes; the limit for SGH is ", kMostClasses);
  Sample sample;
  {
    const Matrix points = read_labelled(rows, labels, run);
    sample.reset(points.count, points.width, targets.classes);
    for (std::size_t row = 0; row < points.count; ++row) sample.add(points[row], targets[row]);
  }

  Job job(run, "generating hyperplanes", rows.count());
  std::vector<Member> members;
  Sgh sgh;
  sgh.prepare(sample);
  for (sgh.start(pair); sgh.next(); job.report(rows.count() - sgh.rows_left())) {
    const Sgh::Plane& plane = sgh.plane();
    LinearMember member{.classes = {static_cast<ClassIndex>(plane.negative)},
                        .weights = {plane.weights.begin(), plane.weights.end()},
                        .biases = {plane.bias}};
    if (plane.positive != plane.negative) {
      member.classes.push_back(static_cast<ClassIndex>(plane.positive));
    }
    members.emplace_back(std::move(member));
    require(members.size() <= kMaxMembers, "SGH needs more than ", kMaxMembers, " members");
  }
  return {std::move(members), rows.width(), labels.classes()};
}

}  // namespace lpdcs
