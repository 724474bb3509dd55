#pragma once

#include <chrono>

#include "gil.hpp"

namespace lpdcs::python {

// Runs engine code without the GIL, and lets it call back for Ctrl-C, progress and hosted parts.
class EngineCall {
 public:
  // `settings` is None or a lpdcs._runtime.Run. `owner` keeps the model's tables alive.
  explicit EngineCall(py::handle settings, py::handle owner = py::handle());
  EngineCall(const EngineCall&) = delete;
  EngineCall& operator=(const EngineCall&) = delete;

  template <class Work>
  auto operator()(const Work& work) const {
    const ReleasedGil released;
    return work(run_);
  }

 private:
  void connect(const py::dict& callbacks, py::handle owner);

  Run run_;
  Host host_;
  std::chrono::steady_clock::time_point next_poll_;
};

}  // namespace lpdcs::python
