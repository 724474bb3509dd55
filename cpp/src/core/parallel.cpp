#include "core/parallel.hpp"

#include <chrono>
#include <exception>
#include <future>
#include <system_error>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core/checks.hpp"
#include "core/scratch.hpp"
#include "core/table.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kMaxThreads = 256;
// Shorter jobs stay serial: starting a thread would cost more than it saves.
constexpr std::chrono::microseconds kWorthThreads{300};

constexpr std::size_t kManyStepsEach = 8;

constexpr std::chrono::milliseconds kReportInterval{20};

struct Abandoned : std::exception {};

// At the edge of a memory limit, glibc can start a thread and then abort for lack of its storage.
bool has_room_for_thread() {
#ifdef __linux__
  constexpr std::size_t kRoom = std::size_t{128} << 20;
  void* probe = mmap(nullptr, kRoom, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return probe != MAP_FAILED && munmap(probe, kRoom) == 0;
#else
  return true;
#endif
}

}  // namespace

Job::Job(const Run& run, const char* stage, std::size_t total)
    : run_(run), stage_(stage), total_(total) {
  require_positive("threads", run.threads);
  claim_thread_storage();
}

void Job::checkpoint() const {
  if (failed_) throw Abandoned();
  if (run_.progress && std::this_thread::get_id() == owner_) run_.progress(stage_, done_, total_);
}

void Job::execute(std::size_t step_size, const Step& step) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      if (!failed_.exchange(true)) failure = std::current_exception();
    }
  };
  const auto take_step = [&] {
    const std::size_t begin = next.fetch_add(step_size);
    if (begin >= total_) return false;
    const std::size_t end = std::min(begin + step_size, total_);
    checkpoint();
    step(begin, end);
    done_ += end - begin;
    return true;
  };
  const auto work = [&] {
    while (take_step()) {
    }
  };

  const std::size_t steps = divide_up(total_, step_size);
  const std::size_t threads = std::min(at_most(run_.threads, kMaxThreads), steps);
  std::vector<std::future<void>> helpers;
  guarded([&] {
    // With many steps, the first one tells cheaply whether the rest is worth sharing.
    if (threads > 1 && !is_long_ && steps > kManyStepsEach * threads) {
      const auto start = std::chrono::steady_clock::now();
      take_step();
      if ((std::chrono::steady_clock::now() - start) * (steps - 1) < kWorthThreads) work();
    }
    try {
      while (helpers.size() + 1 < threads && next < total_ && has_room_for_thread()) {
        helpers.push_back(std::async(std::launch::async, [&] {
          claim_thread_storage();
          guarded(work);
        }));
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): go on with fewer threads
    }
    work();
    for (const std::future<void>& helper : helpers) {
      while (helper.wait_for(kReportInterval) != std::future_status::ready) checkpoint();
    }
  });
  helpers.clear();  // Joins them.
  if (failure) std::rethrow_exception(failure);
  checkpoint();
}

}  // namespace lpdcs
