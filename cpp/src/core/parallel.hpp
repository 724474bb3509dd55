#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>

#include "lpdcs/run.hpp"

namespace lpdcs {

// One stage of work, shared out in steps. The first exception stops every thread and is rethrown.
class Job {
 public:
  using Step = std::function<void(std::size_t begin, std::size_t end)>;

  Job(const Run& run, const char* stage, std::size_t total);

  void execute(std::size_t step_size, const Step& step);

  // For a job that is known to be worth its threads. Otherwise its first step runs alone, to tell.
  void share_at_once() { is_long_ = true; }

  // Lets a long step be interrupted: reports progress, and throws once the job has failed.
  void checkpoint() const;

  // For a loop that does not go through execute().
  void report(std::size_t done) {
    done_ = done;
    checkpoint();
  }

 private:
  const Run& run_;
  const char* stage_;
  std::size_t total_;
  bool is_long_ = false;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> failed_ = false;
};

template <class Step>
void parallel_for(const Run& run, const char* stage, std::size_t total, std::size_t step_size,
                  const Step& step) {
  Job(run, stage, total).execute(step_size, std::cref(step));
}

// The same on the calling thread alone, for steps that must run in order.
template <class Step>
void in_steps(const Run& run, const char* stage, std::size_t total, std::size_t step_size,
              const Step& step) {
  parallel_for(Run{.progress = run.progress}, stage, total, step_size, step);
}

// A light loop over rows that is not cut into steps checks for an interrupt this often.
inline constexpr std::size_t kRowsPerCheckpoint = 65536;

// How many rows to take at once, so that their scratch cells stay in cache.
inline std::size_t rows_per_step(std::size_t cells_per_row, std::size_t most = 4096) {
  constexpr std::size_t kCells = std::size_t{1} << 17;
  return std::clamp<std::size_t>(kCells / std::max<std::size_t>(cells_per_row, 1), 1, most);
}

}  // namespace lpdcs
