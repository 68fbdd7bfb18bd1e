// What the probes of GPU kernels share. They run on the first GPU that the process can see.
#pragma once

#include <functional>

#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels {

inline bool needs_gpu(const Probe& probe) { return probe.name.starts_with("gpu-"); }

/// Throws a Failure that says why, if there is none.
cuda::Device& first_gpu();

/// "NVIDIA H100, 132 multiprocessors at 1.98 GHz", for the head of a report.
std::string description_of(const cuda::Device& device);

/// Every family, less those that need a GPU if there is none.
std::vector<Probe> usable_probes();

/// A family whose `name` starts with "gpu-".
template <cuda::SelfCheck kCheck,
          std::vector<Measurement> (*kMeasure)(cuda::Device&, const BenchSize&)>
Probe on_gpu(std::string_view name) {
  return {name, [] { return first_gpu().check(kCheck); },
          [](const BenchSize& size) {
            cuda::Device& device = first_gpu();
            device.require(kCheck);
            return kMeasure(device, size);
          }};
}

struct GpuTiming {
  double seconds = 0;
  double copy_bandwidth = 0;  ///< bytes read plus bytes written in a second, within the device
};

/// Times `work` until the device has finished it, in turn with a copy of `size.bytes`.
GpuTiming time_on_gpu(cuda::Device& device, const BenchSize& size,
                      const std::function<void()>& work);

/// Pseudorandom bytes for a benchmark.
cuda::DeviceBuffer<std::uint8_t> arbitrary_bytes(cuda::Device& device, std::uint64_t size);

}  // namespace octopir::kernels
