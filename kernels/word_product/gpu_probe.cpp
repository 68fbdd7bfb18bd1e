#include "kernels/word_product/gpu_probe.hpp"

#include "kernels/probe/gpu.hpp"
#include "kernels/probe/resident.hpp"
#include "kernels/word_product/gpu.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;
using std::uint8_t;

/// One group of `items`, from matrices on the host to sums on the device.
Measurement measure_group(cuda::Device& device, uint64_t items, const BenchSize& size) {
  constexpr uint64_t kRowBytes = cuda::kWordProductColumns * word_product::kResidueBytes;
  const uint64_t slices = cuda::ceil_div(size.bytes, items * word_product::kSliceBytes);
  const uint64_t item_bytes = slices * word_product::kSliceBytes;
  const auto bytes = arbitrary_bytes(device, items * item_bytes);
  cuda::DeviceBuffer<uint8_t> sums(device, slices * kRowBytes, "the benchmark's sums");
  sums.zero();
  std::vector<uint8_t> entries = seeded_bytes(items * word_product::kSliceWords * kRowBytes, 2);
  for (uint8_t& byte : entries) byte /= 2;

  const GpuTiming timing = time_on_gpu(device, size, [&] {
    cuda::WordProduct(device, {entries.data(), items, cuda::kWordProductColumns})
        .multiply_add({{bytes.data(), bytes.size()}, 0, item_bytes}, sums.data());
  });
  const auto read = static_cast<double>(bytes.size());
  return {"word product",
          cuda::kWordProductName,
          std::to_string(items) + " items",
          "B/s",
          read / timing.seconds,
          timing.copy_bandwidth * read / (read + 2 * static_cast<double>(sums.size())),
          "items and sums at the GPU's copy bandwidth"};
}

std::vector<Measurement> measure(cuda::Device& device, const BenchSize& size) {
  return {measure_group(device, 12, size), measure_group(device, 170, size)};
}

}  // namespace

Probe gpu_word_product_probe() {
  return on_gpu<cuda::check_word_product, measure>("gpu-word-product");
}

}  // namespace octopir::kernels
