#pragma once

#include <random>
#include <vector>

#include "lpdcs/lpdcs.hpp"

// Overlapping classes 3, 7, 11, ...
struct Problem {
  Problem(std::size_t count, std::size_t width, std::size_t classes, unsigned seed = 0)
      : width(width) {
    std::mt19937 random(seed);
    std::normal_distribution<double> noise;
    for (std::size_t row = 0; row < count; ++row) {
      const std::size_t label = row % classes;
      labels.push_back(3 + (4 * static_cast<int>(label)));
      for (std::size_t f = 0; f < width; ++f) {
        values.push_back(noise(random) + (f == label % width ? 3 : 0));
      }
    }
  }

  lpdcs::Rows rows() const { return {values.data(), labels.size(), width}; }
  lpdcs::Row row(std::size_t number) const { return {&values[number * width], width}; }

  // One model of each kind and method that C++ can fit alone.
  std::vector<lpdcs::Model> fit_all(const lpdcs::Run& run = {}) const {
    using namespace lpdcs;
    std::vector<Model> models{fit_adaptive(rows(), labels, {}, run)};
    for (const Region region : {Region::knn, Region::knne}) {
      LocalPoolOptions options;
      options.region = region;
      models.push_back(fit_local_pool(rows(), labels, options, run));
    }
    const Pool pool = train_perceptrons(rows(), labels, {9}, run);
    for (int number = 0; number < static_cast<int>(Method::custom); ++number) {
      const auto method = static_cast<Method>(number);
      if (method == Method::des_clustering) continue;
      SelectionOptions varied = SelectionOptions::fire_des(method);
      varied.voting = number % 2 == 0 ? Voting::soft : Voting::hard;
      varied.dsel_filter.filter = number % 8 == 0 ? Filter::rng : Filter::enn;
      if (number % 3 == 0) varied.hardness_threshold = 0.6;
      models.push_back(fit_selection(pool, rows(), labels, SelectionOptions(method), run));
      models.push_back(fit_selection(pool, rows(), labels, varied, run));
    }
    models.push_back(fit_selection(train_sgh(rows(), labels), rows(), labels,
                                   SelectionOptions(Method::ola), run));
    return models;
  }

  std::size_t width;
  std::vector<double> values;
  std::vector<int> labels;
};

// Text, a number with gaps, a date and a town of many. The label follows the town and the plan.
struct RawTable {
  explicit RawTable(std::size_t count, unsigned seed = 0) {
    std::mt19937 random(seed);
    for (int town = 0; town < 12; ++town) towns.push_back(std::to_string(100 + town));
    for (std::size_t row = 0; row < count; ++row) {
      const std::size_t town = random() % towns.size();
      const bool is_pro = random() % 2 == 0;
      const std::chrono::system_clock::time_point when(std::chrono::hours(random() % 100'000));
      cells.insert(cells.end(), {is_pro ? "pro" : "basic", random() % 60, when, towns[town]});
      if (row % 7 == 3) cells[(4 * row) + 1] = {};
      labels.emplace_back(is_pro || town % 3 == 0 ? "stays" : "leaves");
    }
  }
  RawTable(const RawTable&) = delete;

  lpdcs::Rows rows() const { return {cells.data(), labels.size(), 4}; }
  lpdcs::Row row(std::size_t number) const { return {&cells[4 * number], 4}; }

  std::vector<lpdcs::Model> fit_all() const {
    return {fit_adaptive(rows(), labels), fit_local_pool(rows(), labels),
            fit_fire_des(rows(), labels)};
  }

  std::vector<std::string> towns;
  std::vector<lpdcs::Cell> cells;
  std::vector<std::string> labels;
};
