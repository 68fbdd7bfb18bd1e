// The expansion of kernels/dpf/dpf.hpp, on a GPU.
#pragma once

#include "kernels/dpf/dpf.hpp"
#include "kernels/dpf/gpu_kernels.hpp"
#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels::cuda {

/// A batch's keys, on the device.
class DpfKeys {
 public:
  /// From one or more packed keys of one depth.
  DpfKeys(Device& device, Sources packed);

  /// Queues the expansion of `count` leaves of each key, from `first` on: [key][leaf], two words
  /// each.
  DeviceBuffer<std::uint64_t> expand(std::uint64_t first, std::uint64_t count) const;

 private:
  Device& device_;
  std::uint64_t count_;
  std::uint64_t depth_;
  DeviceBuffer<std::uint8_t> bytes_;
};

std::vector<Check> check_dpf(Device& device);

}  // namespace octopir::kernels::cuda
