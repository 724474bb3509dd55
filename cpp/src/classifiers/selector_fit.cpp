#include "classifiers/selector.hpp"
#include "core/checks.hpp"
#include "editing/filters.hpp"
#include "lpdcs/fit.hpp"
#include "selection/beta_grid.hpp"
#include "selection/clusters.hpp"
#include "selection/meta_features.hpp"
#include "selection/meta_learning.hpp"

namespace lpdcs {
namespace {

struct Asked {
  Matrix raw;
  Table<ClassIndex> labels;
  Matrix probabilities;
};

void keep_rows(SelectionSet& set, const std::vector<std::int32_t>& kept) {
  if (kept.size() == set.points.count) return;
  Matrix points(kept.size(), set.points.width);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    std::copy_n(set.points[kept[i]], points.width, points[i]);
    set.targets.of_row[i] = set.targets[kept[i]];
  }
  set.points = std::move(points);
  set.targets.of_row.resize(kept.size());
}

void write_sources(const Rule& rule, const double* probabilities, const BetaGrid& beta,
                   SelectionSet& set, std::size_t row) {
  const std::size_t classes = set.targets.classes;
  const ClassIndex truth = set.targets[row];
  double* out = set.sources[row];
  for (const Source source : rule.sources) {
    for (std::size_t m = 0; m < set.members(); ++m) {
      *out++ = source({{probabilities + (m * classes), classes},
                       static_cast<std::size_t>(truth),
                       set.labels[row][m] == truth,
                       beta});
    }
  }
}

// Fills the set's tables with what the members say of the `kept` ones of `rows`.
void record_answers(const PoolEngine& pool, const Rule& rule, bool keep_probabilities,
                    const Rows& rows, const std::vector<std::int32_t>& kept, SelectionSet& set,
                    const Run& run) {
  const std::size_t members = pool.size();
  const std::size_t classes = set.targets.classes;
  const std::size_t shares = keep_probabilities || !rule.sources.empty() ? members * classes : 0;
  set.labels.reshape(kept.size(), members);
  if (keep_probabilities) set.probabilities.reshape(kept.size(), shares);
  if (!rule.sources.empty()) set.sources.reshape(kept.size(), rule.sources.size() * members);
  const bool uses_beta =
      std::count(rule.sources.begin(), rule.sources.end(), randomized_reference) != 0;
  const BetaGrid beta = uses_beta ? BetaGrid(classes) : BetaGrid();

  const auto step = [&](std::size_t begin, std::size_t end) {
    const Scratch<Asked> asked;
    asked->raw.reshape(end - begin, rows.width());
    asked->labels.reset(end - begin, members, kWanted);
    asked->probabilities.reshape(end - begin, shares);
    rows.read(begin, end, asked->raw[0]);
    pool.ask(asked->raw[0], begin,
             {end - begin, members, classes, asked->labels[0],
              shares != 0 ? asked->probabilities[0] : nullptr},
             run.host);
    std::size_t row =
        std::lower_bound(kept.begin(), kept.end(), static_cast<std::int32_t>(begin)) - kept.begin();
    for (; row < kept.size() && static_cast<std::size_t>(kept[row]) < end; ++row) {
      const std::size_t from = kept[row] - begin;
      std::copy_n(asked->labels[from], members, set.labels[row]);
      if (keep_probabilities) {
        std::copy_n(asked->probabilities[from], shares, set.probabilities[row]);
      }
      write_sources(rule, asked->probabilities[from], beta, set, row);
    }
  };
  parallel_for(run, "asking the pool", rows.count(),
               pool.rows_per_ask(shares, pool.first_hosted().has_value()), step);
}

}  // namespace

Model fit_selection(const Pool& pool, const Rows& rows, const Labels& labels,
                    const SelectionOptions& options, const Run& run,
                    const std::vector<std::int32_t>& row_numbers) {
  check_options(options);
  check_pool_suits(pool.engine(), options);
  check_width(rows, pool.feature_count());
  require(row_numbers.empty() || row_numbers.size() == rows.count(),
          "there must be one row number per row, or none");
  Selector::State state{options, {}, with_classes(pool, labels.classes()), {}};
  const Classes classes = state.pool.classes();
  const PoolEngine& engine = state.pool.engine();

  SelectionSet& set = state.set;
  set.points = read_labelled(rows, labels, run);
  state.scaler = Scaler::fit_transform(set.points, options.scale, run);
  set.targets = Targets(labels);
  set.targets.classes = classes.names.size();
  const std::vector<ClassIndex> in_union = positions_in(classes, labels.classes());
  for (ClassIndex& label : set.targets.of_row) label = in_union[label];

  const std::vector<std::int32_t> kept =
      filter_rows(set.points, set.targets, options.dsel_filter, run);
  keep_rows(set, kept);
  for (const std::int32_t row : kept) {
    set.row_numbers.push_back(row_numbers.empty() ? row : row_numbers[row]);
  }

  const Rule rule = rule_for(options.method);
  const bool host_reads_probabilities = rule.has(kClusters) && run.host != nullptr &&
                                        run.host->score_cluster &&
                                        !engine.first_without_probabilities();
  record_answers(engine, rule,
                 keeps_probabilities(rule, options.method, engine) || host_reads_probabilities,
                 rows, kept, set, run);
  if (rule.has(kClusters)) learn_clusters(set, options, run);
  if (rule.score == meta_competence) learn_meta_classifier(set, options, run);
  return {std::make_shared<Selector>(std::move(state), run), {classes, {}, {}}};
}

Model fit_fire_des(const Rows& rows, const Labels& labels, const Run& run) {
  return fit_selection(train_perceptrons(rows, labels, {}, run), rows, labels,
                       SelectionOptions::fire_des(), run);
}

}  // namespace lpdcs
