#include "core/fields.hpp"
#include "core/parallel.hpp"
#include "input/training_set.hpp"
#include "pools/pool_engine.hpp"
#include "pools/sgh.hpp"

namespace lpdcs {

Pool train_sgh(const Rows& rows, const Labels& labels, Pair pair, const Run& run) {
  // Every round compares all pairs of classes.
  constexpr std::size_t kMostClasses = 1000;
  const Targets targets(labels);
  require(pair == Pair::nearest || pair == Pair::farthest, "pair is out of range");
  require(targets.classes <= kMostClasses, "y has ", targets.classes,
          " classes; the limit for SGH is ", kMostClasses);
  TrainingSet set = read_training_set(rows, labels, false, run);
  SghRows sample;
  {
    const StoredRows stored = std::move(set.rows);
    sample.reset(stored.size(), stored.points.width, targets.classes);
    in_steps(run, "reading rows", stored.size(), rows_per_step(stored.points.width),
             [&](std::size_t begin, std::size_t end) {
               for (std::size_t row = begin; row < end; ++row) {
                 sample.add(stored.points[row], stored.targets[row]);
               }
             });
  }

  Job job(run, "generating hyperplanes", rows.count());
  std::vector<Member> members;
  Sgh sgh;
  sgh.prepare(sample);
  for (sgh.start(pair, 0); sgh.next(); job.report(rows.count() - sgh.rows_left())) {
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
  return pool_behind(set.input.schema, std::move(set.input.space.encoding), std::move(members),
                     labels.classes());
}

}  // namespace lpdcs
