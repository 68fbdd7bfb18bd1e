// Work that may crash or never end, as HDF5's does on a damaged file, in a process of its own.
#pragma once

#include <functional>
#include <optional>

#include "base/bytes.hpp"

namespace octopir {

struct ChildLimits {
  u64 processor_seconds = 0;  ///< not wall time, which a busy machine or a slow disk would use up
  u64 more_memory_bytes = 0;
};

/// What `work` returns or throws, as an Error; or nothing if it crashes or runs out of time.
/// It runs in a fork, so it must use neither MPI nor OpenMP.
std::optional<Bytes> in_child(ChildLimits limits, const std::function<Bytes()>& work);

}  // namespace octopir
