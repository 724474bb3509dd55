#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace lpdcs {

struct Host;

/// How a fit or a batch is carried out.
struct Run {
  /// The most threads to use. They are joined before the call returns.
  int threads = 1;

  /// Called now and then on the calling thread. Throw from it to abandon the call.
  std::function<void(const char* stage, std::size_t done, std::size_t total)> progress = nullptr;

  /// Needed only by a model with parts outside the engine; see host.hpp.
  const Host* host = nullptr;
};

/// The SIMD kernels this processor can run, fastest first. All give the same results.
std::vector<std::string> available_kernels();

/// The kernel in use: the fastest, unless use_kernel() chose another.
std::string active_kernel();

/// Switches the whole process to one of available_kernels(), for tests and benchmarks.
void use_kernel(const std::string& name);

}  // namespace lpdcs
