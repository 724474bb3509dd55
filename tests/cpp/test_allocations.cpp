// A program of its own, because it replaces the allocator.
#include <atomic>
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
long allocations_when_warm(const lpdcs::Model& model, const Problem& queries, std::size_t first) {
  long made = 0;
  std::thread([&] {
    std::vector<double> shares(model.class_count());
    model.predict_one(queries.row(first));
    const long before = allocations;
    for (std::size_t row = 0; row < queries.labels.size(); ++row) {
      model.predict_one(queries.row(row));
      model.predict_proba_one(queries.row(row), shares.data());
    }
    made = allocations - before;
  }).join();
  return made;
}

}  // namespace

void* operator new(std::size_t bytes) { return counted(bytes, alignof(std::max_align_t)); }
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
    Problem queries(100, 3, classes, 1);
    queries.values[0] = 9;  // Deep inside one class, so that the first query takes every short cut.
    for (const lpdcs::Model& model : models) {
      for (const std::size_t first : {0, 1}) {
        CHECK(allocations_when_warm(model, queries, first) == 0);
      }
    }
  }
}
