// The recipe in examples/c/model_slot.h, under load.
#include <atomic>
#include <thread>

#include "check.hpp"
#include "lpdcs/model.hpp"
#include "model_slot.h"

namespace {

constexpr const char* kPaths[] = {LPDCS_FIXTURES "/version-1/adaptive.lpdcs",
                                  LPDCS_FIXTURES "/version-1/fire-des.lpdcs"};
constexpr double kRow[] = {0.3, 0.4, 0.1};

// Empty if the query fails.
std::vector<double> request(model_slot* slot) {
  lpdcs_model* model = slot_borrow(slot);
  std::this_thread::yield();  // Invites a swap while the model is borrowed.
  std::vector<double> shares(lpdcs_class_count(model));
  const lpdcs_rows row{LPDCS_DOUBLES, kRow, 1, 3};
  if (lpdcs_predict_proba(model, &row, 1, shares.data(), shares.size()) != LPDCS_OK) shares.clear();
  lpdcs_release(model);
  return shares;
}

}  // namespace

TEST_CASE("swapping a model under load loses no query") {
  std::vector<std::vector<double>> expected;
  for (const char* path : kPaths) {
    expected.push_back(lpdcs::Model::load(path).predict_proba({kRow, 1, 3}));
  }
  REQUIRE(expected[0] != expected[1]);
  model_slot slot{PTHREAD_MUTEX_INITIALIZER, nullptr};
  REQUIRE(slot_load(&slot, kPaths[0]) == LPDCS_OK);

  std::atomic<long> answered[] = {0, 0};
  std::atomic<long> lost = 0;
  std::atomic<bool> is_over = false;
  std::vector<std::thread> clients(4);
  for (std::thread& client : clients) {
    client = std::thread([&] {
      while (!is_over) {
        const std::vector<double> shares = request(&slot);
        ++(shares == expected[0] ? answered[0] : shares == expected[1] ? answered[1] : lost);
      }
    });
  }
  for (int swap = 1; swap <= 100; ++swap) {
    const int next = swap % 2;
    const long before = answered[next];
    CHECK(slot_load(&slot, kPaths[next]) == LPDCS_OK);
    CHECK(slot_load(&slot, LPDCS_FIXTURES "/version-1/queries.txt") == LPDCS_INVALID_INPUT);
    if (request(&slot) != expected[next]) ++lost;
    while (answered[next] < before + 10 && lost == 0) std::this_thread::yield();
  }
  is_over = true;
  for (std::thread& client : clients) client.join();
  lpdcs_release(slot.model);
  CHECK(lost.load() == 0);
}
