// The ring of simplepir and inspire, on a GPU.
#pragma once

#include "kernels/ntt/ntt.hpp"
#include "kernels/ring/gpu_kernels.hpp"
#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels::cuda {

/// The device makes the twiddles itself, so nothing is copied to it.
class DeviceRing : public WideRing {
 public:
  /// For a wide modulus, and up to 2048 points.
  DeviceRing(Device& device, const Ntt& ntt);

 private:
  DeviceBuffer<std::uint32_t> memory_;
};

/// Covers gpu_kernels.hpp.
std::vector<Check> check_ring(Device& device);

}  // namespace octopir::kernels::cuda
