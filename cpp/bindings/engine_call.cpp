#include "engine_call.hpp"

namespace lpdcs::python {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval{50};

// A copy, since Python may keep it; or, given an owner, a read-only view that keeps it alive.
template <class T>
py::object lend(const T* data, const std::vector<std::size_t>& shape,
                py::handle owner = py::handle()) {
  if (data == nullptr) return py::none();
  if (!owner) return to_array(data, shape);
  py::array_t<T> array(shape, data, owner);
  array.attr("setflags")(false);
  return std::move(array);
}

template <class T>
void receive(const py::object& result, std::vector<py::ssize_t> shape, const char* what, T* out) {
  const Array<T> array(result);
  if (!std::equal(shape.begin(), shape.end(), array.shape(), array.shape() + array.ndim())) {
    throw std::invalid_argument(py::str("{} must have shape {}, got {}")
                                    .format(what, py::tuple(py::cast(shape)), array.attr("shape"))
                                    .template cast<std::string>());
  }
  std::copy_n(array.data(), array.size(), out);
}

template <class... Sizes>
std::vector<py::ssize_t> shape(Sizes... sizes) {
  return {static_cast<py::ssize_t>(sizes)...};
}

template <class Table>
py::tuple lend_answers(const Table& table, py::handle owner = py::handle()) {
  return py::make_tuple(
      lend(table.labels, {table.rows, table.members}, owner),
      lend(table.probabilities, {table.rows, table.members, table.classes}, owner));
}

py::object lend_examples(const Examples& examples) {
  return lend(examples.values, {examples.count, examples.width});
}

}  // namespace

EngineCall::EngineCall(py::handle settings, py::handle owner)
    : next_poll_(Clock::now() + kPollInterval) {
  py::handle bar;
  if (!settings.is_none()) {
    // Items are borrowed from the tuple, which outlives the call.
    const auto fields = settings.cast<py::tuple>();
    run_.threads = fields[0].cast<int>();
    if (!fields[1].is_none()) bar = fields[1].ptr();
    if (!fields[2].is_none()) connect(fields[2].cast<py::dict>(), owner);
  }
  run_.progress = [this, bar](const char* stage, std::size_t done, std::size_t total) {
    const Clock::time_point now = Clock::now();
    const bool ends_stage = bar && done == total;
    if (now < next_poll_ && !ends_stage) return;
    next_poll_ = now + kPollInterval;
    const HeldGil held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (bar) call_python(bar, stage, done, total);
  };
}

void EngineCall::connect(const py::dict& callbacks, py::handle owner) {
  run_.host = &host_;
  const auto wire = [&]<class Result, class... Arguments>(
                        const char* name, std::function<Result(Arguments...)>& slot, auto forward) {
    if (!callbacks.contains(name)) return;
    slot = [forward, callback = py::handle(callbacks[name].ptr())](Arguments... arguments) {
      const HeldGil held;
      return forward(callback, arguments...);
    };
  };
  wire("answer", host_.answer, [](py::handle callback, std::size_t first, const Answers& answers) {
    const py::tuple lent = lend_answers(answers);
    call_python(callback, first, lent[0], lent[1]);
    receive(lent[0], shape(answers.rows, answers.members), "labels", answers.labels);
    if (answers.probabilities == nullptr) return;
    receive(lent[1], shape(answers.rows, answers.members, answers.classes), "probabilities",
            answers.probabilities);
  });
  wire("score_regions", host_.score_regions,
       [owner](py::handle callback, const Answers& queries, std::size_t k,
               const std::int32_t* neighbors, const double* distances, const Record& record,
               double* competences) {
         receive(call_python(callback, lend(neighbors, {queries.rows, k}),
                             lend(distances, {queries.rows, k}), lend_answers(queries),
                             lend(record.row_numbers, {record.rows}, owner),
                             lend(record.truth, {record.rows}, owner), lend_answers(record, owner)),
                 shape(queries.rows, queries.members), "the competences", competences);
       });
  wire("train_meta", host_.train_meta,
       [](py::handle callback, const Examples& examples, const std::uint8_t* correct) {
         call_python(callback, lend_examples(examples), lend(correct, {examples.count}));
       });
  wire("score_meta", host_.score_meta,
       [](py::handle callback, const Examples& examples, double* competences) {
         receive(call_python(callback, lend_examples(examples)), shape(examples.count),
                 "the competences", competences);
       });
  wire("find_centers", host_.find_centers, [](py::handle callback, const Examples& points) {
    return to_vector(Array<double>(call_python(callback, lend_examples(points))));
  });
  wire("score_cluster", host_.score_cluster,
       [](py::handle callback, const Record& record, double* competences) {
         receive(call_python(callback, lend(record.truth, {record.rows}), lend_answers(record)),
                 shape(record.members), "the scores", competences);
       });
  wire("boost", host_.boost, [](py::handle callback, const Lesson& lesson) {
    const std::vector<std::size_t> rows{lesson.points.count};
    return Boosted::from_record(
        to_value(call_python(callback, lend_examples(lesson.points), lesson.outputs,
                             lend(lesson.targets, rows), lend(lesson.weights, rows),
                             lend(lesson.folds.of_row, rows), lesson.folds.count, lesson.loss)));
  });
  wire("hold_out", host_.hold_out,
       [](py::handle callback, const Folds& folds, const std::vector<std::int32_t>& wanted,
          std::size_t width, double* answers) {
         receive(call_python(callback, lend(folds.of_row, {folds.rows}), to_array(wanted)),
                 shape(wanted.size(), width), "the held-out answers", answers);
       });
}

}  // namespace lpdcs::python
