#include "core/table.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace lpdcs {

void* allocate_block(std::size_t bytes) {
  void* block = ::operator new(bytes, kCacheLine);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (bytes >= 2 * kHugePage) {
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    const std::size_t skipped = round_up(address, kHugePage) - address;
    madvise(static_cast<char*>(block) + skipped, (bytes - skipped) / kHugePage * kHugePage,
            MADV_HUGEPAGE);
  }
#endif
  return block;
}

}  // namespace lpdcs
