// A program of its own, because it replaces the allocator.
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <new>
#include <thread>

#include "check.hpp"
#include "lpdcs/lpdcs.h"
#include "problem.hpp"

namespace {

std::atomic<long> allocations = 0;

void* counted(std::size_t bytes, std::size_t alignment) {
  ++allocations;
  void* block = std::aligned_alloc(alignment, ((bytes / alignment) + 1) * alignment);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

// On a fresh thread, after one query of whatever route.
template <class Queries>
long allocations_when_warm(const lpdcs::Model& model, const Queries& queries, std::size_t first) {
  long made = 0;
  std::thread([&] {
    std::vector<double> shares(model.class_count());
    const bool has_classes = !shares.empty();
    if (has_classes) model.predict_one(queries.row(first));
    std::vector<double> bounds(2);
    if (!has_classes) model.predict_value(queries.row(first));
    const long before = allocations;
    for (std::size_t row = 0; row < queries.labels.size(); ++row) {
      if (!has_classes) {
        model.predict_value(queries.row(row));
        model.predict_interval(queries.row(row), 0.9, bounds.data());
        continue;
      }
      model.predict_one(queries.row(row));
      model.predict_proba_one(queries.row(row), shares.data());
    }
    made = allocations - before;
  }).join();
  return made;
}

}  // namespace

void* operator new(std::size_t bytes) { return counted(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(bytes);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}

TEST_CASE("a warm query allocates nothing") {
  for (const std::size_t classes : {2, 3}) {
    const long before = allocations;
    std::vector<lpdcs::Model> models = Problem(300, 3, classes).fit_all();
    CHECK(allocations.load() > before);
    for (const char* name : {"forest", "clusters"}) {
      models.push_back(
          lpdcs::Model::load(std::string(LPDCS_FIXTURES "/version-1/") + name + ".lpdcs"));
    }
    for (const char* name : {"every-form", "boosted", "blended", "regressor"}) {
      models.push_back(lpdcs::Model::load(std::string(LPDCS_FIXTURES "/forms/") + name + ".lpdcs"));
    }
    Problem queries(100, 3, classes, 1);
    queries.values[0] = 9;  // Deep inside one class, so that the first query takes every short cut.
    for (const lpdcs::Model& model : models) {
      for (const std::size_t first : {0, 1}) {
        CHECK(allocations_when_warm(model, queries, first) == 0);
      }
    }
  }
}

TEST_CASE("a warm query of raw cells allocates nothing") {
  RawTable queries(100, 1);
  // After the first row: an unseen town, a code for a town, and text for a number and a time.
  queries.cells[7] = "a town with a name that is too long to be stored inline";
  queries.cells[11] = 103.0;
  queries.cells[17] = "41.5";
  queries.cells[18] = "1975-03-01T12:00:00+01:00";
  for (const lpdcs::Model& model : RawTable(400).fit_all()) {
    CHECK(allocations_when_warm(model, queries, 0) == 0);
  }
}

TEST_CASE("a first gap or wild value allocates nothing") {
  Problem queries(10, 3, 2, 1);
  queries.values[4] = NAN;
  queries.values[8] = 1e30;
  for (const lpdcs::Model& model : Problem(300, 3, 2).fit_all()) {
    CHECK(allocations_when_warm(model, queries, 0) == 0);
  }
}

TEST_CASE("a warm query through the C API allocates nothing") {
  const double numbers[] = {0.5, NAN, -1};
  const lpdcs_cell cells[] = {lpdcs_text_cell("0.5", 3), {}, lpdcs_number_cell(-1)};
  const lpdcs_rows layouts[] = {{LPDCS_DOUBLES, numbers, 1, 3}, {LPDCS_CELLS, cells, 1, 3}};
  for (const char* path :
       {LPDCS_FIXTURES "/forms/boosted.lpdcs", LPDCS_FIXTURES "/forms/regressor.lpdcs"}) {
    lpdcs_model* model = nullptr;
    REQUIRE(lpdcs_load(path, &model) == LPDCS_OK);
    const auto ask = [&](const lpdcs_rows& row) {
      std::int16_t index = 0;
      double out[8];
      if (lpdcs_class_count(model) == 0) return lpdcs_predict_values(model, &row, 1, out, 1);
      CHECK(lpdcs_predict(model, &row, 1, &index, 1) == LPDCS_OK);
      return lpdcs_predict_proba(model, &row, 1, out, 8);
    };
    std::thread([&] {
      CHECK(ask(layouts[0]) == LPDCS_OK);
      const long before = allocations;
      lpdcs_model* borrowed = lpdcs_retain(model);
      for (const lpdcs_rows& row : layouts) CHECK(ask(row) == LPDCS_OK);
      lpdcs_release(borrowed);
      CHECK(allocations.load() == before);
    }).join();
    lpdcs_release(model);
  }
}
