#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace lpdcs {

struct Shelved {
  virtual ~Shelved() = default;
  std::unique_ptr<Shelved> next;  // For a nested borrower.
};

// Each thread has one shelf, with a place for each kind of scratch.
std::size_t new_shelf_place();
std::unique_ptr<Shelved>& shelf(std::size_t place);

// glibc aborts if it cannot allocate thread-local storage, so a thread claims its own first,
// before its work can use up the memory.
void claim_thread_storage();

// Borrows this thread's reusable T, so that a warm query allocates nothing. A nested borrower (a
// pool member that is itself a model) gets a T of its own.
template <class T>
class Scratch {
 public:
  Scratch() : home_(shelf(place())), held_(home_ ? std::move(home_) : std::make_unique<Box>()) {
    home_ = std::move(held_->next);
  }
  ~Scratch() {
    held_->next = std::move(home_);
    home_ = std::move(held_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  T& operator*() const { return static_cast<Box&>(*held_).value; }
  T* operator->() const { return &**this; }

 private:
  struct Box : Shelved {
    T value;
  };

  static std::size_t place() {
    static const std::size_t own = new_shelf_place();
    return own;
  }

  std::unique_ptr<Shelved>& home_;
  std::unique_ptr<Shelved> held_;
};

}  // namespace lpdcs
