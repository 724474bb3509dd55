#pragma once

#include <memory>
#include <utility>

namespace lpdcs {

// Borrows this thread's reusable T, so that a warm query allocates nothing. A nested borrower (a
// pool member that is itself a model) gets a T of its own.
template <class T>
class Scratch {
 public:
  Scratch() : home_(idle()), held_(home_ ? std::move(home_) : std::make_unique<T>()) {}
  ~Scratch() { home_ = std::move(held_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  T& operator*() const { return *held_; }
  T* operator->() const { return held_.get(); }

 private:
  static std::unique_ptr<T>& idle() {
    thread_local std::unique_ptr<T> slot;
    return slot;
  }

  std::unique_ptr<T>& home_;
  std::unique_ptr<T> held_;
};

}  // namespace lpdcs
