// Brings a batch's queries to a GPU slab by slab, each while kernels work on the one before.
#pragma once

#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels::cuda {

class Feeder {
 public:
  /// Only the first slab's journey is not hidden, and at this size it takes about a millisecond.
  static constexpr std::uint64_t kMostSlabBytes = 8 << 20;

  explicit Feeder(Device& device) : device_(device) {}

  /// A good size, which is less on a small device.
  std::uint64_t slab_bytes() const {
    return std::min(kMostSlabBytes, device_.properties().memory_bytes >> 13);
  }

  /// As Staging::upload, to memory of its own that is aligned to 256 and holds `pitch` bytes for
  /// each run. That is for the work that is queued before the next call.
  const std::uint8_t* send(Sources runs, std::uint64_t pitch);

 private:
  struct Slot {
    DeviceBuffer<std::uint8_t> memory;
    Event free;
  };

  Device& device_;
  std::array<Slot, 2> slots_;
  std::uint64_t turn_ = 0;
  Event arrived_;
};

}  // namespace octopir::kernels::cuda
