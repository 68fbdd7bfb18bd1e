#include "kernels/scan/gpu_probe.hpp"

#include "kernels/probe/gpu.hpp"
#include "kernels/probe/resident.hpp"
#include "kernels/scan/gpu.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;
using std::uint8_t;

struct Shape {
  Field field;
  uint64_t row_bytes, batch;
};

constexpr Shape kShapes[] = {{Field::gf2, 4 << 10, 1},    {Field::gf2, 32 << 10, 1},
                             {Field::gf2, 32 << 10, 8},   {Field::gf2, 32 << 10, 64},
                             {Field::gf256, 32 << 10, 1}, {Field::gf256, 32 << 10, 16},
                             {Field::gf256, 32 << 10, 64}};

/// The whole of a rank's work: from queries on the host to sums on the device.
Measurement measure_shape(cuda::Device& device, const Shape& shape, const uint8_t* bytes,
                          const BenchSize& size) {
  const uint64_t rows = size.bytes / shape.row_bytes;
  const std::vector<uint8_t> queries = seeded_bytes(shape.batch * rows, 2);
  std::vector<const uint8_t*> factors;
  for (uint64_t q = 0; q < shape.batch; ++q) factors.push_back(queries.data() + q * rows);
  const GpuTiming timing = time_on_gpu(device, size, [&] {
    cuda::Scan scan(device, shape.field, shape.batch, shape.row_bytes);
    scan.add({bytes, rows, factors});
    scan.finish();
  });

  // One XOR query reads only the rows that it selects. A batch reads them all, once.
  const uint64_t reads = shape.field == Field::gf2 && shape.batch == 1 ? 2 : shape.batch;
  return {shape.field == Field::gf2 ? "XOR scan" : "GF(2^8) scan",
          cuda::scan_name(shape.field, shape.batch),
          std::to_string(shape.row_bytes >> 10) + " KiB rows, batch " + std::to_string(shape.batch),
          "B/s",
          static_cast<double>(rows * shape.row_bytes * shape.batch) / timing.seconds,
          static_cast<double>(reads) * timing.copy_bandwidth,
          std::to_string(reads) + " x the GPU's copy bandwidth"};
}

std::vector<Measurement> measure_scan(cuda::Device& device, const BenchSize& size) {
  const cuda::DeviceBuffer<uint8_t> bytes = arbitrary_bytes(device, size.bytes);
  std::vector<Measurement> measurements;
  for (const Shape& shape : kShapes) {
    measurements.push_back(measure_shape(device, shape, bytes.data(), size));
  }
  return measurements;
}

}  // namespace

Probe gpu_scan_probe() { return on_gpu<cuda::check_scan, measure_scan>("gpu-scan"); }

}  // namespace octopir::kernels
