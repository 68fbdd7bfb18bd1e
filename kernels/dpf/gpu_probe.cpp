#include "kernels/dpf/gpu_probe.hpp"

#include <bit>

#include "kernels/dpf/gpu.hpp"
#include "kernels/probe/gpu.hpp"
#include "kernels/probe/resident.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;
using std::uint8_t;

constexpr uint64_t kRowBytes = 4 << 10;

/// The bits for a database of `size.bytes`, beside the rows that the memory could bring meanwhile.
std::vector<Measurement> measure_expansion(cuda::Device& device, const BenchSize& size) {
  const uint64_t leaves =
      std::bit_floor(std::max<uint64_t>(size.bytes / kRowBytes / kDpfLeafBits, 1));
  const std::vector<uint8_t> key =
      seeded_bytes(cuda::packed_key_bytes(std::countr_zero(leaves)), 1);
  std::vector<Measurement> measurements;
  for (const uint64_t batch : {1, 64}) {
    const std::vector<std::span<const uint8_t>> keys(batch, key);
    const GpuTiming timing =
        time_on_gpu(device, size, [&] { cuda::DpfKeys(device, keys).expand(0, leaves); });
    measurements.push_back({"DPF expansion", "cuda", "4 KiB rows, batch " + std::to_string(batch),
                            "rows/s", static_cast<double>(leaves * kDpfLeafBits) / timing.seconds,
                            timing.copy_bandwidth / kRowBytes, "rows at the GPU's copy bandwidth"});
  }
  return measurements;
}

}  // namespace

Probe gpu_dpf_probe() { return on_gpu<cuda::check_dpf, measure_expansion>("gpu-dpf"); }

}  // namespace octopir::kernels
