#pragma once

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <vector>

template <class Action>
double microseconds(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

// Of ask(row) for random rows, each timed alone.
class Latencies {
 public:
  template <class Ask>
  Latencies(std::size_t rows, const Ask& ask) {
    std::mt19937 random(0);
    for (double& one : took_) {
      const std::size_t row = random() % rows;
      one = microseconds([&] { ask(row); });
    }
    std::sort(took_.begin(), took_.end());
  }

  double mean() const {
    return std::accumulate(took_.begin(), took_.end(), 0.0) / static_cast<double>(took_.size());
  }
  double at(std::size_t per_mille) const { return took_[took_.size() * per_mille / 1000]; }

 private:
  std::vector<double> took_ = std::vector<double>(300'000);
};
