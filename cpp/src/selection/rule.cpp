#include "selection/rule.hpp"

#include "selection/regions.hpp"

namespace lpdcs {

void Rule::check_size(const SetShape& shape) const {
  const std::size_t width = profile_width(shape.members, shape.classes);
  require(!reads(kProfiles) || width <= kMaxFeatures, "the output profiles have ", width,
          " values; the limit is ", kMaxFeatures);
}

Value Rule::state() const {
  return Value::Fields{{"probabilities", to_value(supports.probabilities)},
                       {"sources", to_value(supports.sources)},
                       {"learned", learned()}};
}

void Rule::restore(const Value& state) {
  FieldReader reader("the rule", state);
  reader("probabilities", supports.probabilities);
  reader("sources", supports.sources);
  restore_learned(reader.take("learned"));
  reader.finish();
}

void Rule::restore_learned(const Value& learned) {
  require(learned.as<std::monostate>() != nullptr, "this method learns nothing");
}

void Rule::check(const SelectionSet& set) const {
  const auto& [probabilities, sourced] = supports;
  const bool has_probabilities = keeps_probabilities() || probabilities.count != 0;
  require(
      (!has_probabilities ||
       probabilities.has_shape(set.size(), set.members() * set.targets.classes)) &&
          are_probabilities(probabilities.cells) &&
          sourced.has_shape(sources().empty() ? 0 : set.size(), sources().size() * set.members()) &&
          within_limits(sourced.cells),
      "the members' probabilities do not fit the method");
}

}  // namespace lpdcs
