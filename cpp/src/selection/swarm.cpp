#include "selection/swarm.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.hpp"
#include "core/table.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kParticles = 20;
constexpr int kGenerations = 100;
constexpr int kPatience = 5;
constexpr double kPull = 2;
constexpr double kTopSpeed = 10;

struct Best {
  Mask mask;
  double cost = kInfinity;

  bool offer(const Mask& tried, double tried_cost) {
    if (!mask.empty() && tried_cost >= cost) return false;
    mask = tried;
    cost = tried_cost;
    return true;
  }
};

struct Particle {
  Mask position;
  std::vector<double> velocity;
  Best best;
  double fitness = 0;
  double validation = 0;

  void move(const Mask& leader, Random& random) {
    constexpr double kHalfPi = std::numbers::pi / 2;
    for (std::size_t bit = 0; bit < position.size(); ++bit) {
      double& speed = velocity[bit];
      for (const Mask* goal : {&std::as_const(best.mask), &leader}) {
        const int direction = ((*goal)[bit] ? 1 : 0) - (position[bit] ? 1 : 0);
        speed += kPull * random.uniform() * direction;
      }
      speed = std::clamp(speed, -kTopSpeed, kTopSpeed);
      if (random.uniform() < std::abs(std::atan(kHalfPi * speed)) / kHalfPi) position[bit].flip();
    }
  }
};

}  // namespace

Mask search_masks(std::size_t bits, const Cost& fitness, const Cost& validation, Random& random,
                  const Run& run) {
  std::vector<Particle> swarm(kParticles);
  for (Particle& particle : swarm) {
    particle.velocity.resize(bits);
    while (particle.position.size() < bits) particle.position.push_back(random.below(2) == 1);
  }
  Best leader;
  Best archive;
  for (int generation = 0, stale = 0; generation < kGenerations && stale < kPatience;
       ++generation) {
    parallel_for(run, "selecting meta-features", kParticles, 1, [&](std::size_t i, std::size_t) {
      swarm[i].fitness = fitness(swarm[i].position);
      swarm[i].validation = validation(swarm[i].position);
    });
    ++stale;
    for (Particle& particle : swarm) {
      particle.best.offer(particle.position, particle.fitness);
      archive.offer(particle.position, particle.validation);
      if (leader.offer(particle.position, particle.fitness)) stale = 0;
    }
    for (Particle& particle : swarm) particle.move(leader.mask, random);
  }
  return archive.mask;
}

}  // namespace lpdcs
