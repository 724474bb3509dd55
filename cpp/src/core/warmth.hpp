#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

namespace lpdcs {

// A query may skip work whose memory a later one needs. So a thread's first query of a model does
// all of it, and this remembers, in the thread's scratch, for which models that has happened.
class Warmth {
 public:
  static std::uint64_t new_serial() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
  }

  // True for the first call with a model, or the first since another model took its slot.
  bool take_first_query(std::uint64_t serial) {
    return std::exchange(serials_[serial % serials_.size()], serial) != serial;
  }

 private:
  std::array<std::uint64_t, 64> serials_{};
};

}  // namespace lpdcs
