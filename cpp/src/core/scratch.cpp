#include "core/scratch.hpp"

#include <array>
#include <atomic>
#include <exception>

namespace lpdcs {

std::size_t new_shelf_place() {
  static std::atomic<std::size_t> next = 0;
  return next++;
}

std::unique_ptr<Shelved>& shelf(std::size_t place) {
  constexpr std::size_t kKindsOfScratch = 32;
  thread_local std::array<std::unique_ptr<Shelved>, kKindsOfScratch> places;
  return places.at(place);
}

void claim_thread_storage() {
  shelf(0);
  // The C++ runtime has storage of its own for exceptions in flight.
  const std::exception_ptr none = std::current_exception();
}

}  // namespace lpdcs
