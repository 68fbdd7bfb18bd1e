#include "kernels/spectra/gpu_probe.hpp"

#include "kernels/byte_product/probe.hpp"
#include "kernels/probe/gpu.hpp"
#include "kernels/spectra/gpu.hpp"
#include "kernels/spectra/probe.hpp"

namespace octopir::kernels {
namespace {

using std::uint32_t;
using std::uint64_t;

/// From factors on the host to sums on the device.
std::vector<Measurement> measure(cuda::Device& device, const BenchSize& size) {
  constexpr uint64_t kRows = 64;
  const uint64_t columns = std::max<uint64_t>(size.bytes / kRows / kSpectrumBytes, 1);
  const auto spectra = arbitrary_bytes(device, kRows * columns * kSpectrumBytes);
  const std::vector<uint32_t> factors = seeded_words(kRows * kSpectrumWords, 2);
  const uint32_t* vector = factors.data();
  cuda::DeviceBuffer<uint32_t> sums(device, columns * kSpectrumWords, "the benchmark's sums");
  sums.zero();
  const GpuTiming timing = time_on_gpu(device, size, [&] {
    cuda::spectrum_product(device, {spectra.data(), kRows, columns}, {&vector, 1}, sums.data());
  });
  return {{kSpectrumProduct, cuda::kSpectrumProductName, "64 rows, batch 1", "B/s",
           static_cast<double>(spectra.size()) / timing.seconds, timing.copy_bandwidth,
           "the GPU's copy bandwidth"}};
}

}  // namespace

Probe gpu_spectra_probe() { return on_gpu<cuda::check_spectra, measure>("gpu-spectra"); }

}  // namespace octopir::kernels
