#include "kernels/comb/gpu_probe.hpp"

#include "kernels/comb/gpu.hpp"
#include "kernels/montgomery/probe_ring.hpp"
#include "kernels/probe/gpu.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;

/// The 32-bit multiply-adds that a multiprocessor of any supported GPU can start in a cycle.
constexpr uint64_t kMultipliers = 64;

/// The hybrid's bottom level on a 128th of the usual bytes, as each of them takes far longer. A
/// very small run also has short items, to spare it the chain of squarings.
Measurement measure_comb(cuda::Device& device, uint64_t bits, const BenchSize& size) {
  const uint64_t item_bytes = std::clamp<uint64_t>(size.bytes >> 15, 1, bits / 8 - 1);
  const uint64_t count = cuda::ceil_div(size.bytes / 128, item_bytes);
  const uint64_t bases = std::min<uint64_t>(count, 64);
  const uint64_t items = count / bases;
  const auto bytes = arbitrary_bytes(device, bases * items * item_bytes);
  const cuda::ExponentGrid grid{bytes.data(), items * item_bytes, items, item_bytes, 1, item_bytes};

  SampleRing sample(cuda::team_layout(bits), bits, 2);
  const cuda::Comb comb(device, sample.ring());
  const cuda::Comb::Elements selectors = comb.upload(sample.elements(bases));
  cuda::Comb::Elements products = comb.ones(items);
  const CombShape shape = comb.plan(bases, grid);
  const GpuTiming timing =
      time_on_gpu(device, size, [&] { comb.multiply_by_powers(selectors, grid, shape, products); });

  const cuda::Properties& gpu = device.properties();
  const uint64_t limbs = sample.ring().limbs;
  return {"comb",
          std::string(sample.ring().kernel->name),
          std::to_string(bits) + "-bit N, width " + std::to_string(shape.width),
          "B/s",
          static_cast<double>(bytes.size()) / timing.seconds,
          static_cast<double>(gpu.multiprocessors * kMultipliers * gpu.clock_hertz * shape.width) /
              static_cast<double>(8 * 5 * limbs * limbs),
          "the GPU's nominal multiply-adds, with free tables"};
}

std::vector<Measurement> measure(cuda::Device& device, const BenchSize& size) {
  return {measure_comb(device, 1024, size), measure_comb(device, 3072, size)};
}

}  // namespace

Probe gpu_comb_probe() { return on_gpu<cuda::check_comb, measure>("gpu-comb"); }

}  // namespace octopir::kernels
