// A model as a record. The constructors that it is read into check that it is consistent.
#include "classifiers/adaptive/adaptive_pool.hpp"
#include "classifiers/local_pool.hpp"
#include "classifiers/model.hpp"
#include "classifiers/selector.hpp"
#include "model_file/envelope.hpp"
#include "model_file/payload.hpp"

namespace lpdcs {
namespace {

std::shared_ptr<const Classifier> read_classifier(FieldReader& model) {
  ModelKind kind{};
  model("kind", kind);
  const Value& parameters = model.take("parameters");
  const Value& state = model.take("state");
  if (kind == ModelKind::selection) {
    return Selector::restore(from_value<SelectionOptions>("parameters", parameters), state);
  }
  if (kind == ModelKind::local_pool) {
    return std::make_shared<LocalPool>(from_value<LocalPoolOptions>("parameters", parameters),
                                       from_value<LocalPool::State>("the state", state), Run{});
  }
  auto adaptive = std::make_shared<AdaptivePool>(
      from_value<AdaptiveOptions>("parameters", parameters),
      std::make_unique<AdaptivePool::State>(from_value<AdaptivePool::State>("the state", state)));
  require(adaptive->kind() == kind, "the state does not fit the kind of model");
  return adaptive;
}

Model read_model(const Value& record) {
  FieldReader reader("the model", record);
  Model::Parts parts;
  reader("classes", parts.classes);
  reader("columns", parts.input.schema);
  reader("space", parts.input.space);
  reader("background", parts.input.background);
  reader("member_names", parts.member_names);
  reader("notes", parts.notes);
  parts.classifier = read_classifier(reader);
  reader.finish();
  return Model(std::move(parts));
}

}  // namespace

std::string Model::to_bytes() const {
  Value::Fields fields{{"kind", to_value(kind())}, {"classes", to_value(description().classes)}};
  // One at a time, since a braced list would copy them.
  fields.push_back({"columns", to_value(data_->input.schema)});
  fields.push_back({"space", to_value(data_->input.space)});
  fields.push_back({"background", to_value(data_->input.background)});
  fields.push_back({"member_names", to_value(description().member_names)});
  fields.push_back({"notes", description().notes});
  fields.push_back({"parameters", parameters()});
  fields.push_back({"state", data_->classifier->state()});
  const Value record = std::move(fields);

  ByteWriter counter(nullptr);
  write_payload(counter, record);
  std::string bytes = open_envelope(counter.size());
  ByteWriter writer(&bytes);
  write_payload(writer, record);
  seal_envelope(bytes);
  return bytes;
}

Model Model::from_bytes(std::string_view bytes) {
  const auto [version, payload] = contents_of(bytes);
  try {
    return read_model(version == 1 ? translate_version_1(payload) : read_payload(payload));
  } catch (const std::invalid_argument& error) {
    // The reason may quote the file, which need not be text.
    std::string reason = std::string(error.what()).substr(0, 400);
    std::replace_if(reason.begin(), reason.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    refuse("the model file is damaged: ", reason);
  }
}

}  // namespace lpdcs
