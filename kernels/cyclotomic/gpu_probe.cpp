#include "kernels/cyclotomic/gpu_probe.hpp"

#include "kernels/cyclotomic/gpu.hpp"
#include "kernels/probe/gpu.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;

/// From spectra to a spectrum: a product, its remainder, a modulus switch and a transform. That is
/// what each entry of ntru's tables takes.
Measurement measure_products(cuda::Device& device, const cuda::CyclotomicShape& shape,
                             const BenchSize& size) {
  const cuda::Cyclotomic ring(device, shape);
  const uint64_t primes = shape.primes.size();
  const uint64_t points = ring.ring().points();
  const uint64_t count = cuda::ceil_div(size.bytes / 16, 4 * primes * points);
  cuda::RingElements factors = ring.spectra(count, primes);
  std::vector<std::uint32_t> words(factors.memory.size());
  for (uint64_t i = 0; i < words.size(); ++i) words[i] = i * i % shape.primes.back();
  factors.memory.upload(words);
  const GpuTiming timing = time_on_gpu(device, size, [&] {
    ring.transform(ring.switched(ring.products(factors, factors, 0, count)));
  });

  // One factor stays in the cache. Each step writes its result, and the next one reads it.
  const uint64_t moved =
      primes * (3 * points + 2 * shape.degree) + (primes - 1) * (2 * shape.degree + points);
  return {"ring product",
          "cuda",
          "degree " + std::to_string(shape.degree) + ", " + std::to_string(primes) + " primes",
          "products/s",
          static_cast<double>(count) / timing.seconds,
          timing.copy_bandwidth / static_cast<double>(4 * moved),
          "its rows at the GPU's copy bandwidth"};
}

std::vector<Measurement> measure(cuda::Device& device, const BenchSize& size) {
  const std::vector<std::uint32_t> primes{268369921, 268238849, 268042241, 267059201,
                                          265486337, 265420801, 264634369, 16580609};
  return {
      measure_products(device, {4369, 4096, {1}, {17, 257}, primes}, size),
      measure_products(device, {8191, 8190, {}, {1}, primes}, size),
      measure_products(device, {21845, 16384, {5, 17, 257}, {1, 85, 1285, 4369}, primes}, size)};
}

}  // namespace

Probe gpu_cyclotomic_probe() { return on_gpu<cuda::check_cyclotomic, measure>("gpu-cyclotomic"); }

}  // namespace octopir::kernels
