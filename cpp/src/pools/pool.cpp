#include <algorithm>
#include <map>

#include "core/input.hpp"
#include "pools/pool_engine.hpp"

namespace lpdcs {
namespace {

Pool pool_of(PoolState state) { return Pool(std::make_shared<PoolEngine>(std::move(state))); }

}  // namespace

Pool::Pool(std::vector<Member> members, std::size_t features, Classes classes)
    : Pool(pool_of({std::move(classes), features, Schema(), {}, std::move(members)})) {}

Pool::Pool(const Value& state) : Pool(pool_of(from_value<PoolState>("the pool", state))) {}

const std::vector<Member>& Pool::members() const { return engine_->state().members; }
std::size_t Pool::feature_count() const { return engine_->state().columns; }
const Classes& Pool::classes() const { return engine_->state().classes; }
Value Pool::state() const { return to_value(engine_->state()); }

void Pool::answer(const Rows& rows, const Answers& answers) const {
  check_width(rows, feature_count());
  require(answers.rows == rows.count() && answers.members == engine_->size() &&
              answers.classes == engine_->class_count() && answers.labels != nullptr,
          "the answers do not fit the pool");
  const Schema& own = engine_->state().schema;
  const Schema schema = own.width() != 0 ? own : Schema(std::vector<Column>(rows.width()));
  Matrix codes(rows.count(), rows.width());
  schema.read(rows, 0, rows.count(), codes[0]);
  engine_->ask_own({codes[0], schema}, answers);
}

Pool pool_behind(Schema schema, Encoding encoding, std::vector<Member> members, Classes classes) {
  PoolState state{std::move(classes), schema.width(), std::move(schema), {}, std::move(members)};
  state.encodings.push_back(std::move(encoding));
  state.inputs.assign(state.members.size(), 1);
  return pool_of(std::move(state));
}

std::vector<ClassIndex> positions_in(const Classes& all, const Classes& some) {
  std::map<std::string_view, ClassIndex> position;
  for (std::size_t i = 0; i < all.names.size(); ++i) position.emplace(all.names[i], i);
  std::vector<ClassIndex> positions;
  positions.reserve(some.names.size());
  for (const std::string& name : some.names) positions.push_back(position.at(name));
  return positions;
}

Pool over_classes(const Pool& pool, const Classes& others) {
  const bool has_all = pool.classes().names == others.names;
  if (has_all && pool.engine().state().schema.width() == 0) return pool;
  PoolState state = pool.engine().state();
  state.schema = Schema();
  if (has_all) return pool_of(std::move(state));

  Classes& all = state.classes;
  require(all.are_integers == others.are_integers,
          "the pool's labels and y must both be integers or both be text");
  all.names.insert(all.names.end(), others.names.begin(), others.names.end());
  std::sort(all.names.begin(), all.names.end(), [&](const std::string& a, const std::string& b) {
    return all.are_integers ? std::stold(a) < std::stold(b) : a < b;
  });
  all.names.erase(std::unique(all.names.begin(), all.names.end()), all.names.end());
  const std::vector<ClassIndex> new_index = positions_in(all, pool.classes());
  for (Member& member : state.members) renumber_classes(member, new_index);
  return pool_of(std::move(state));
}

}  // namespace lpdcs
