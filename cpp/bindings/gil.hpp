// Before 3.14, Python ends a daemon thread that asks for the GIL during shutdown by unwinding its
// stack, which aborts the process at the first C++ destructor. Wherever the GIL can change hands,
// these park the thread instead.
#pragma once

#include <thread>

#include "convert.hpp"

namespace lpdcs::python {

// `action` must not throw.
template <class Action>
[[gnu::noinline]] void do_or_park(const Action& action) {
  struct Parking {
    bool is_unwinding = true;
    ~Parking() {
      while (is_unwinding) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } parking;
  action();
  parking.is_unwinding = false;
}

class HeldGil {
 public:
  HeldGil() {
    // A thread of the engine has no Python state yet, and cannot get one during shutdown.
    while (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    do_or_park([this] { state_ = PyGILState_Ensure(); });
  }
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;
  ~HeldGil() {
    do_or_park([this] { PyGILState_Release(state_); });
  }

 private:
  PyGILState_STATE state_{};
};

class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    do_or_park([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

template <class... Arguments>
py::object call_python(const py::handle& function, Arguments&&... arguments) {
  const py::tuple packed = py::make_tuple(std::forward<Arguments>(arguments)...);
  PyObject* result = nullptr;
  do_or_park([&] { result = PyObject_Call(function.ptr(), packed.ptr(), nullptr); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

}  // namespace lpdcs::python
