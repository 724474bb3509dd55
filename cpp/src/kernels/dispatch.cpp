#include <atomic>

#include "core/checks.hpp"
#include "kernels/kernels.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {
namespace {

std::vector<const Kernels*> runnable() {
  std::vector<const Kernels*> found;
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("popcnt")) {
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
      found.push_back(&avx512::kKernels);
    }
    found.push_back(&avx2::kKernels);
  }
#endif
  found.push_back(&portable::kKernels);
  return found;
}

std::atomic<const Kernels*>& active() {
  static std::atomic<const Kernels*> chosen = runnable().front();
  return chosen;
}

}  // namespace

const Kernels& kernels() { return *active().load(std::memory_order_relaxed); }

std::vector<std::string> available_kernels() {
  std::vector<std::string> names;
  for (const Kernels* candidate : runnable()) names.emplace_back(candidate->name);
  return names;
}

std::string active_kernel() { return kernels().name; }

void use_kernel(const std::string& name) {
  for (const Kernels* candidate : runnable()) {
    if (name == candidate->name) {
      active() = candidate;
      return;
    }
  }
  refuse("this processor has no kernel named '", name, "'");
}

}  // namespace lpdcs
