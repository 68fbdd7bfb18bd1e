#include "kernels/buckets/probe.hpp"

#include "kernels/buckets/cases.hpp"
#include "kernels/buckets/gpu.hpp"
#include "kernels/probe/gpu.hpp"
#include "kernels/probe/resident.hpp"
#include "kernels/read/read.hpp"

namespace octopir::kernels {
namespace {

using std::uint8_t;

constexpr Field kFields[] = {Field::gf2, Field::gf256};

std::string variant_for(Field field) { return std::string(scan_variant(field, 1).name); }

/// The scan's own check covers the variants that are not in use.
std::vector<Check> check_on_processor() {
  std::vector<Check> checks;
  for (const Field field : kFields) {
    checks.push_back(check_buckets_with(
        field, variant_for(field), 1,
        [](const BucketTile& tile, auto /*rows*/, auto& sums) { add_to_buckets(tile, sums); }));
  }
  return checks;
}

std::vector<Measurement> measure_on_processor(const BenchSize& size) {
  const ResidentBytes rows(BucketWorkload(Field::gf2, size.bytes).bytes());
  std::vector<Measurement> measurements;
  for (const Field field : kFields) {
    const BucketWorkload work(field, size.bytes);
    std::vector<uint8_t> sums(work.sum_bytes());
    const PairedSeconds best = time_in_turn(
        size.repeats, [&] { add_to_buckets(work.tile(rows.data()), sums); },
        [&] { stream_read(rows.data(), work.bytes()); });
    measurements.push_back(work.measured(variant_for(field), best.kernel,
                                         static_cast<double>(work.bytes()) / best.baseline,
                                         "read bandwidth"));
  }
  return measurements;
}

std::vector<Measurement> measure_on_device(cuda::Device& device, const BenchSize& size) {
  std::vector<Measurement> measurements;
  for (const Field field : kFields) {
    const BucketWorkload work(field, size.bytes);
    const cuda::DeviceBuffer<uint8_t> rows = arbitrary_bytes(device, work.bytes());
    const cuda::DeviceBuffer<uint8_t> sums = arbitrary_bytes(device, work.sum_bytes());
    const GpuTiming timing = time_on_gpu(
        device, size, [&] { cuda::add_to_buckets(device, work.tile(rows.data()), sums.data()); });
    measurements.push_back(work.measured(cuda::kBucketsName, timing.seconds, timing.copy_bandwidth,
                                         "the GPU's copy bandwidth"));
  }
  return measurements;
}

}  // namespace

Probe buckets_probe() { return {"buckets", check_on_processor, measure_on_processor}; }

Probe gpu_buckets_probe() { return on_gpu<cuda::check_buckets, measure_on_device>("gpu-buckets"); }

}  // namespace octopir::kernels
