// Version 1 of the model file, as docs/model-file.md describes it. The classifiers' constructors
// check that what was read is consistent.
#include "classifiers/adaptive/adaptive_pool.hpp"
#include "classifiers/local_pool.hpp"
#include "classifiers/selector.hpp"
#include "lpdcs/model.hpp"
#include "model_file/archive.hpp"
#include "model_file/envelope.hpp"
#include "pools/members.hpp"

namespace lpdcs {
namespace {

enum class Kind : std::uint8_t { local_pool, selection, adaptive };

template <class Value, class Record>
concept Is = std::is_same_v<std::remove_const_t<Value>, Record>;

void transfer(auto& archive, Is<Description> auto& description) {
  archive(description.classes.names, description.classes.are_integers, description.feature_names,
          description.notes);
}

template <class Options>
void transfer_options(Writer& writer, Options options) {
  for_each_field(options, [&](const char*, const auto& value) { writer(value); });
}

template <class Options>
void transfer_options(Reader& reader, Options& options) {
  for_each_field(options, [&](const char*, auto& value) { reader(value); });
}

void transfer_training_set(auto& archive, auto& scaler, auto& points, auto& targets) {
  archive(scaler.mean, scaler.deviation, points, targets.of_row);
}

void transfer(auto& archive, Is<LocalPool::State> auto& state) {
  transfer_options(archive, state.options);
  transfer_training_set(archive, state.scaler, state.points, state.targets);
  archive(state.hardness);
}

void transfer(auto& archive, Is<AdaptivePool::State> auto& state) {
  transfer_options(archive, state.options);
  transfer_training_set(archive, state.scaler, state.points, state.targets);
  archive(state.row_numbers, state.space.knots, state.space.ranks, state.space.weights,
          state.trend.features, state.trend.coefficients, state.blend.floor, state.blend.weights,
          state.blend.offsets);
}

void transfer_selection(auto& archive, auto& options, auto& scaler, auto& set) {
  transfer_options(archive, options);
  transfer_training_set(archive, scaler, set.points, set.targets);
  archive(set.row_numbers, set.labels, set.probabilities, set.sources, set.meta_weights,
          set.centers, set.cluster_competences, set.cluster_weights);
}

void transfer(auto& archive, Is<LinearMember> auto& linear) {
  archive(linear.classes, linear.weights, linear.biases, linear.link);
}

void transfer(auto& archive, Is<TreeMember> auto& tree) {
  archive(tree.classes, tree.nodes, tree.probabilities);
}

void transfer(auto& archive, Is<HostMember> auto& hosted) { archive(hosted.has_probabilities); }

void write_members(Writer& writer, const std::vector<Member>& members) {
  writer(std::uint64_t{members.size()});
  for (const Member& member : members) {
    writer(static_cast<std::uint8_t>(member.index()));
    std::visit(
        Overloaded{[&](const auto& single) { transfer(writer, single); },
                   [&](const AverageMember& average) { write_members(writer, average.parts); }},
        member);
  }
}

std::vector<Member> read_members(Reader& reader, int depth) {
  require(depth <= kMaxNesting, "members are nested too deeply");
  std::vector<Member> members;
  for (std::size_t left = reader.read_count(2); left > 0; --left) {
    require(members.size() < kMaxMembers, "there are too many members");
    Member& member = members.emplace_back();
    switch (reader.read<std::uint8_t>()) {
      case 0:
        transfer(reader, member.emplace<LinearMember>());
        break;
      case 1:
        transfer(reader, member.emplace<TreeMember>());
        break;
      case 2:
        member = AverageMember{read_members(reader, depth + 1)};
        break;
      case 3:
        transfer(reader, member.emplace<HostMember>());
        break;
      default:
        refuse("a member is of an unknown kind");
    }
  }
  return members;
}

void write_model(Writer& writer, const Model& model) {
  const auto write_kind = [&](Kind kind) { writer(static_cast<std::uint8_t>(kind)); };
  transfer(writer, model.description());
  if (const auto* local = dynamic_cast<const LocalPool*>(&model.classifier())) {
    write_kind(Kind::local_pool);
    transfer(writer, local->state());
  } else if (const auto* adaptive = dynamic_cast<const AdaptivePool*>(&model.classifier())) {
    write_kind(Kind::adaptive);
    transfer(writer, adaptive->state());
  } else {
    const Selector::State& state = dynamic_cast<const Selector&>(model.classifier()).state();
    write_kind(Kind::selection);
    transfer_selection(writer, state.options, state.scaler, state.set);
    write_members(writer, state.pool.members());
  }
}

template <class Fitted>
std::shared_ptr<const Classifier> read_state(Reader& reader, const Classes& classes) {
  typename Fitted::State state;
  transfer(reader, state);
  state.targets.classes = classes.names.size();
  return std::make_shared<Fitted>(std::move(state), Run{});
}

std::shared_ptr<const Classifier> read_selector(Reader& reader, const Classes& classes) {
  SelectionOptions options;
  Scaler scaler;
  SelectionSet set;
  transfer_selection(reader, options, scaler, set);
  set.targets.classes = classes.names.size();
  const Pool pool(read_members(reader, 0), set.points.width, classes);
  return std::make_shared<Selector>(
      Selector::State{options, std::move(scaler), pool, std::move(set)}, Run{});
}

std::shared_ptr<const Classifier> read_classifier(Reader& reader, const Classes& classes) {
  switch (static_cast<Kind>(reader.read<std::uint8_t>())) {
    case Kind::local_pool:
      return read_state<LocalPool>(reader, classes);
    case Kind::adaptive:
      return read_state<AdaptivePool>(reader, classes);
    case Kind::selection:
      return read_selector(reader, classes);
  }
  refuse("the model is of an unknown kind");
}

}  // namespace

std::string Model::to_bytes() const {
  Writer counter(nullptr);
  write_model(counter, *this);
  std::string bytes = open_envelope(counter.size());
  Writer writer(&bytes);
  write_model(writer, *this);
  seal_envelope(bytes);
  return bytes;
}

Model Model::from_bytes(std::string_view bytes) {
  Reader reader(payload_of(bytes));
  try {
    Description description;
    transfer(reader, description);
    std::shared_ptr<const Classifier> classifier = read_classifier(reader, description.classes);
    require(reader.at_end(), "bytes follow the model");
    return {std::move(classifier), std::move(description)};
  } catch (const std::invalid_argument& error) {
    // The reason may quote the file, which need not be text.
    std::string reason = std::string(error.what()).substr(0, 400);
    std::replace_if(reason.begin(), reason.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    refuse("the model file is damaged: ", reason);
  }
}

}  // namespace lpdcs
