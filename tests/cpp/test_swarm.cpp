#include <set>

#include "check.hpp"
#include "selection/swarm.hpp"

using namespace lpdcs;

namespace {

constexpr std::size_t kBits = 40;

// Zero for the mask that has every third bit.
double wrong_bits(const Mask& mask) {
  double wrong = 0;
  for (std::size_t bit = 0; bit < mask.size(); ++bit) wrong += mask[bit] != (bit % 3 == 0) ? 1 : 0;
  return wrong;
}

Mask search(int seed, const Cost& fitness, const Cost& validation, int threads = 1) {
  Random random(seed);
  return search_masks(kBits, fitness, validation, random, {threads});
}

}  // namespace

TEST_CASE("the swarm outdoes as many blind guesses") {
  double swarm_total = 0;
  double blind_total = 0;
  for (int seed = 0; seed < 20; ++seed) {
    Random random(~seed);
    double blind = kBits;
    const Cost guess_too = [&](const Mask& mask) {
      Mask guess;
      while (guess.size() < kBits) guess.push_back(random.below(2) == 1);
      blind = std::min(blind, wrong_bits(guess));
      return wrong_bits(mask);
    };
    swarm_total += wrong_bits(search(seed, guess_too, wrong_bits));
    blind_total += blind;
  }
  CHECK(swarm_total < 0.8 * blind_total);
}

TEST_CASE("the swarm answers with the visited mask that validates best") {
  std::set<Mask> visited;
  const Cost fitness = [&](const Mask& mask) { return wrong_bits(*visited.insert(mask).first); };
  const Cost opposite = [](const Mask& mask) { return -wrong_bits(mask); };
  const Mask answer = search(0, fitness, opposite);
  CHECK(visited.count(answer) == 1);
  for (const Mask& mask : visited) CHECK(opposite(answer) <= opposite(mask));
}

TEST_CASE("the swarm depends on its seed and not on its threads") {
  const Cost flat = [](const Mask&) { return 1.0; };
  CHECK(search(3, wrong_bits, wrong_bits, 3) == search(3, wrong_bits, wrong_bits));
  CHECK(search(3, flat, wrong_bits) != search(4, flat, wrong_bits));
}

TEST_CASE("the swarm stops after five generations with no gain") {
  int calls = 0;
  const Cost flat = [&](const Mask&) {
    ++calls;
    return 1.0;
  };
  CHECK(search(0, flat, wrong_bits).size() == kBits);
  CHECK(calls == 20 * (1 + 5));
}
