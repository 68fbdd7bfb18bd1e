#include "kernels/runtime/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <new>

namespace octopir::kernels {

std::size_t second_cache_bytes() {
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const long stated = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (stated > 0) return static_cast<std::size_t>(stated);
#endif
  return std::size_t{512} << 10;
}

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
  const bool large = bytes >= kHugePageBytes;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? kHugePageBytes : 64, bytes) != 0) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace octopir::kernels
