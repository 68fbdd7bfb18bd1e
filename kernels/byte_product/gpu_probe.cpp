#include "kernels/byte_product/gpu_probe.hpp"

#include "kernels/byte_product/gpu.hpp"
#include "kernels/byte_product/probe.hpp"
#include "kernels/probe/gpu.hpp"

namespace octopir::kernels {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

/// From factors on the host to sums on the device.
Measurement measure_batch(cuda::Device& device, const ByteMatrix& matrix, uint64_t vectors,
                          const BenchSize& size) {
  const std::vector<uint32_t> factors = seeded_words(vectors * matrix.rows, 2);
  const cuda::DeviceBuffer<uint32_t> sums(device, vectors * matrix.columns, "a benchmark");
  std::vector<const uint32_t*> starts(vectors);
  for (uint64_t v = 0; v < vectors; ++v) starts[v] = &factors[v * matrix.rows];
  const GpuTiming timing = time_on_gpu(device, size, [&] {
    cuda::Feeder feeder(device);
    cuda::byte_product(device, feeder, matrix, starts, sums.data(), matrix.columns);
  });
  return {"byte product",
          cuda::byte_product_name(vectors),
          std::to_string(matrix.columns >> 10) + " KiB rows, batch " + std::to_string(vectors),
          "B/s",
          static_cast<double>(matrix.rows * matrix.columns * vectors) / timing.seconds,
          static_cast<double>(vectors) * timing.copy_bandwidth,
          std::to_string(vectors) + " x the GPU's copy bandwidth"};
}

std::vector<Measurement> measure_all(cuda::Device& device, const BenchSize& size) {
  const cuda::DeviceBuffer<uint8_t> bytes = arbitrary_bytes(device, size.bytes);
  const uint64_t columns = size.bytes >= 32 << 20 ? 32 << 10 : 1 << 10;
  std::vector<Measurement> measurements;
  for (const uint64_t vectors : {1, 16, 64}) {
    measurements.push_back(
        measure_batch(device, {bytes.data(), size.bytes / columns, columns}, vectors, size));
  }
  return measurements;
}

}  // namespace

Probe gpu_byte_product_probe() {
  return on_gpu<cuda::check_byte_product, measure_all>("gpu-byte-product");
}

}  // namespace octopir::kernels
