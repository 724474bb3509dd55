// A program of its own, because it replaces the allocator.
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <new>
#include <thread>

#include "check.hpp"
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
    if (!has_classes) model.predict_value(queries.row(first));
    const long before = allocations;
    for (std::size_t row = 0; row < queries.labels.size(); ++row) {
      if (!has_classes) {
        model.predict_value(queries.row(row));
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

TEST(a_warm_query_allocates_nothing) {
  for (const std::size_t classes : {2, 3}) {
    const long before = allocations;
    std::vector<lpdcs::Model> models = Problem(300, 3, classes).fit_all();
    CHECK(allocations > before);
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

TEST(a_warm_query_of_raw_cells_allocates_nothing) {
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

TEST(a_first_gap_or_wild_value_allocates_nothing) {
  Problem queries(10, 3, 2, 1);
  queries.values[4] = NAN;
  queries.values[8] = 1e30;
  for (const lpdcs::Model& model : Problem(300, 3, 2).fit_all()) {
    CHECK(allocations_when_warm(model, queries, 0) == 0);
  }
}
