#include "kernels/ring/gpu_probe.hpp"

#include "kernels/probe/gpu.hpp"
#include "kernels/ring/gpu.hpp"

namespace octopir::kernels {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

/// The time does not depend on the words, so they need not be residues.
std::vector<Measurement> measure_hint(cuda::Device& device, const BenchSize& size) {
  const Ntt ntt(4294955009, 2048);
  const cuda::DeviceRing ring(device, ntt);
  const uint64_t columns = size.bytes >= 256 << 20 ? 16 << 10 : 16;
  const uint64_t rows = size.bytes / columns;
  const cuda::DeviceBuffer<uint8_t> bytes = arbitrary_bytes(device, size.bytes);
  const cuda::DeviceBuffer<uint8_t> factors = arbitrary_bytes(device, 4 * (rows + ring.d()));
  const cuda::DeviceBuffer<uint32_t> sums(device, columns * ring.d(), "a benchmark");
  const GpuTiming timing = time_on_gpu(device, size, [&] {
    multiply_columns(device, ring,
                     {bytes.data(), rows, columns, columns, 0,
                      reinterpret_cast<const uint32_t*>(factors.data()), sums.data()});
  });
  return {{"hint", "cuda", "2048 points", "B/s",
           static_cast<double>(rows * columns) / timing.seconds, timing.copy_bandwidth,
           "the GPU's copy bandwidth"}};
}

}  // namespace

Probe gpu_ring_probe() { return on_gpu<cuda::check_ring, measure_hint>("gpu-ring"); }

}  // namespace octopir::kernels
