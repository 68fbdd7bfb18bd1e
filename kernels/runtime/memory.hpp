// The processor's caches and pages.
#pragma once

#include <cstddef>

namespace octopir::kernels {

/// Of one core, or where the system does not say, 512 KiB.
std::size_t second_cache_bytes();

/// Untouched memory for std::free, which starts on a cache line. If it is large, it is in huge
/// pages where the system grants them. Throws std::bad_alloc.
void* allocate_aligned(std::size_t bytes);

}  // namespace octopir::kernels
