#include "kernels/bytes/gpu_probe.hpp"

#include "kernels/bytes/gpu.hpp"
#include "kernels/probe/gpu.hpp"

namespace octopir::kernels {
namespace {

std::vector<Measurement> measure_read(cuda::Device& device, const BenchSize& size) {
  const cuda::DeviceBuffer<std::uint8_t> bytes = arbitrary_bytes(device, size.bytes);
  const cuda::DeviceBuffer<std::uint8_t> sums = arbitrary_bytes(device, size.bytes);
  const cuda::PinnedBytes host(size.bytes);
  const auto measure = [&](const char* kernel, double passes, const std::function<void()>& work) {
    const GpuTiming timing = time_on_gpu(device, size, work);
    return Measurement{kernel,
                       "cuda",
                       std::to_string(size.bytes >> 20) + " MiB",
                       "B/s",
                       passes * static_cast<double>(size.bytes) / timing.seconds,
                       timing.copy_bandwidth,
                       "the GPU's copy bandwidth"};
  };
  return {measure("read", 1, [&] { cuda::stream_read(device, bytes.data(), size.bytes); }),
          measure("XOR", 3, [&] { xor_bytes(device, bytes.data(), sums.data(), size.bytes); }),
          measure("upload", 1,
                  [&] { device.work().upload(sums.data(), host.bytes().data(), size.bytes); })};
}

}  // namespace

Probe gpu_read_probe() { return on_gpu<cuda::check_bytes, measure_read>("gpu-read"); }

}  // namespace octopir::kernels
