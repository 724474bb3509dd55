#include "classifiers/selector.hpp"
#include "editing/filters.hpp"
#include "lpdcs/fit.hpp"
#include "selection/beta_grid.hpp"

namespace lpdcs {
namespace {

// Asks the pool about the caller's rows, and fills in the selection set and the rule's supports.
class PoolEvaluation {
 public:
  PoolEvaluation(const PoolEngine& pool, const TrainingSet& training, Rule& rule, SelectionSet& set,
                 const Host* host)
      : pool_(pool),
        training_(training),
        rule_(rule),
        set_(set),
        host_(host),
        keeps_probabilities_(rule.wants_probabilities(host) && !pool.first_without_probabilities()),
        probabilities_per_row_(keeps_probabilities_ || !rule.sources().empty()
                                   ? pool.size() * pool.class_count()
                                   : 0) {
    const std::span<const Source> sources = rule.sources();
    set.predictions.reshape(set.size(), pool.size());
    if (keeps_probabilities_) {
      rule.supports.probabilities.reshape(set.size(), probabilities_per_row_);
    }
    if (!sources.empty()) rule.supports.sources.reshape(set.size(), sources.size() * pool.size());
    if (std::find(sources.begin(), sources.end(), randomized_reference) != sources.end()) {
      beta_ = BetaGrid(pool.class_count());
    }
    for (const Encoding& encoding : pool.state().encodings) {
      saw_these_rows_.push_back(has_our_class_shares(encoding));
    }
  }

  void run(const Rows& rows, const Run& run) {
    place_of_row_.assign(rows.count(), -1);
    for (std::int32_t at = 0; at < std::ssize(set_.row_numbers); ++at) {
      place_of_row_[set_.row_numbers[at]] = at;
    }
    parallel_for(run, "asking the pool", rows.count(),
                 pool_.rows_per_ask(probabilities_per_row_, pool_.first_hosted().has_value()),
                 [&](std::size_t begin, std::size_t end) { ask(rows, begin, end); });
  }

 private:
  struct Memory {
    Matrix codes;
    Table<ClassIndex> labels;
    Matrix probabilities;
  };

  // Equal class shares mean that it was learned from these very rows and labels. Then it must not
  // show a row its own label.
  bool has_our_class_shares(const Encoding& encoding) const {
    const std::vector<CrossFittedColumn>& columns = training_.cross_fitted.columns;
    const std::vector<Encoder>& ours = training_.input.space.encoding.encoders();
    return !columns.empty() &&
           std::all_of(columns.begin(), columns.end(), [&](const CrossFittedColumn& fitted) {
             const auto* theirs = std::get_if<CategoryEncoder>(&encoding.encoders()[fitted.column]);
             return theirs != nullptr && *theirs == std::get<CategoryEncoder>(ours[fitted.column]);
           });
  }

  void ask(const Rows& rows, std::size_t begin, std::size_t end) const {
    const Scratch<Memory> memory;
    const std::size_t count = end - begin;
    memory->codes.reshape(count, rows.width());
    memory->labels.reset(count, pool_.size(), kWanted);
    memory->probabilities.reshape(count, probabilities_per_row_);
    training_.input.schema.read(rows, begin, end, memory->codes[0]);
    const auto hold_out = [&](std::size_t encoding, Matrix& features) {
      for (std::size_t i = 0; i < count && saw_these_rows_[encoding]; ++i) {
        training_.cross_fitted.overwrite(pool_.state().encodings[encoding], begin + i, features[i]);
      }
    };
    pool_.ask({memory->codes[0], training_.input.schema, begin, host_, hold_out},
              {count, pool_.size(), pool_.class_count(), memory->labels[0],
               probabilities_per_row_ != 0 ? memory->probabilities[0] : nullptr});
    for (std::size_t i = 0; i < count; ++i) {
      const std::int32_t at = place_of_row_[begin + i];
      if (at >= 0) keep(at, memory->labels[i], memory->probabilities[i]);
    }
  }

  void keep(std::size_t at, const ClassIndex* labels, const double* probabilities) const {
    const std::size_t classes = pool_.class_count();
    const ClassIndex truth = set_.targets[at];
    std::copy_n(labels, pool_.size(), set_.predictions[at]);
    if (keeps_probabilities_) {
      std::copy_n(probabilities, probabilities_per_row_, rule_.supports.probabilities[at]);
    }
    double* out = rule_.supports.sources[at];
    for (const Source source : rule_.sources()) {
      for (std::size_t m = 0; m < pool_.size(); ++m) {
        *out++ = source({{probabilities + (m * classes), classes},
                         static_cast<std::size_t>(truth),
                         labels[m] == truth,
                         beta_});
      }
    }
  }

  const PoolEngine& pool_;
  const TrainingSet& training_;
  Rule& rule_;
  SelectionSet& set_;
  const Host* host_;
  bool keeps_probabilities_;
  std::size_t probabilities_per_row_;
  BetaGrid beta_;
  std::vector<bool> saw_these_rows_;        // Per encoding of the pool.
  std::vector<std::int32_t> place_of_row_;  // In the set, or -1 if the filter removed it.
};

Labels among(const Classes& all, const Labels& labels) {
  const std::vector<ClassIndex> positions = positions_in(all, labels.classes());
  std::vector<ClassIndex> indices = labels.indices();
  for (ClassIndex& label : indices) label = positions[label];
  return {std::move(indices), all};
}

}  // namespace

void check_selection(const SelectionOptions& options, std::size_t members, std::size_t classes,
                     std::size_t rows) {
  const std::unique_ptr<Rule> rule = rule_for(options);
  check_shape(rows, 1);
  check_pool_size(members, classes);
  rule->check_size({rows, members, classes});
}

Model fit_selection(const Pool& pool, const Rows& rows, const Labels& labels,
                    const SelectionOptions& options, const Run& run,
                    const std::vector<std::int32_t>& row_numbers) {
  std::unique_ptr<Rule> rule = rule_for(options);
  check_pool_suits(pool.engine(), *rule);
  check_width(rows, pool.feature_count());
  require(row_numbers.empty() || row_numbers.size() == rows.count(),
          "there must be one row number per row, or none");
  const Pool united = over_classes(pool, labels.classes());
  const PoolEngine& engine = united.engine();
  rule->check_size({rows.count(), engine.size(), engine.class_count()});

  TrainingSet training = read_training_set(rows, among(united.classes(), labels), options.scale,
                                           run, pool.engine().state().schema);
  pool.engine().check_reads(training.input.schema);
  SelectionSet set{std::move(training.rows), {}};
  set.keep(filter_rows(set, options.dsel_filter, run));
  PoolEvaluation(engine, training, *rule, set, run.host).run(rows, run);
  for (std::int32_t& row : set.row_numbers) row = row_numbers.empty() ? row : row_numbers[row];
  rule->learn(set, run);
  auto selector = std::make_shared<Selector>(std::move(rule), united, std::move(set), run);
  return Model({std::move(training.input), std::move(selector), united.classes()});
}

Model fit_fire_des(const Rows& rows, const Labels& labels, const Run& run) {
  return fit_selection(train_perceptrons(rows, labels, {}, run), rows, labels,
                       SelectionOptions::fire_des(), run);
}

}  // namespace lpdcs
