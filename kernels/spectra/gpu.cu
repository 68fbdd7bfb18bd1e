#include "kernels/ring/transform.cuh"
#include "kernels/spectra/gpu_kernels.hpp"
#include "kernels/spectra/spectra.hpp"

namespace octopir::kernels::cuda {
namespace {

// A thread has four points of one column, and a warp a strip of 128. A block's warps have the same
// strip of neighbouring columns, so that all but one of them find the factors in the first cache.
constexpr uint32_t kColumnsPerBlock = 8;
constexpr uint32_t kQuads = kSpectrumWords / 4;
constexpr uint32_t kStrips = kQuads / kWarp;

/// Of 96 bits, which hold the products of any number of rows below 2^32.
struct WideSum {
  uint64_t low;
  uint32_t carries;

  __device__ void add(uint32_t a, uint32_t b) {
    const uint64_t product = uint64_t{a} * b;
    low += product;
    carries += low < product ? 1 : 0;
  }

  __device__ uint32_t added_to(uint32_t residue) const {
    constexpr uint64_t kFold = kSpectrumFold;
    const uint64_t folded = (low & 0xFFFFFFFF) + (low >> 32) * kFold + carries * (kFold * kFold);
    return static_cast<uint32_t>((residue + folded) % kSpectrumPrime);
  }
};

template <uint32_t kVectors>
__global__ void __launch_bounds__(kColumnsPerBlock* kWarp) multiply_add(SpectrumOperands o) {
  const uint64_t column = uint64_t{blockIdx.x} / kStrips * kColumnsPerBlock + threadIdx.x / kWarp;
  const uint32_t quad = blockIdx.x % kStrips * kWarp + threadIdx.x % kWarp;
  if (column >= o.columns) return;
  const auto* words = reinterpret_cast<const uint4*>(o.matrix) + column * kQuads + quad;
  const auto* factors = reinterpret_cast<const uint4*>(o.factors) + quad;
  auto* out = reinterpret_cast<uint4*>(o.sums) + column * kQuads + quad;

  WideSum sums[kVectors][4] = {};
#pragma unroll 4
  for (uint64_t r = 0; r < o.rows; ++r) {
    const uint4 word = __ldcs(words + r * (o.stride / 16));
#pragma unroll
    for (uint32_t v = 0; v < kVectors; ++v) {
      const uint4 factor = __ldg(factors + (v * o.rows + r) * kQuads);
      sums[v][0].add(word.x, factor.x);
      sums[v][1].add(word.y, factor.y);
      sums[v][2].add(word.z, factor.z);
      sums[v][3].add(word.w, factor.w);
    }
  }
#pragma unroll
  for (uint32_t v = 0; v < kVectors; ++v) {
    uint4& sum = out[v * o.columns * kQuads];
    sum = make_uint4(sums[v][0].added_to(sum.x), sums[v][1].added_to(sum.y),
                     sums[v][2].added_to(sum.z), sums[v][3].added_to(sum.w));
  }
}

__global__ void add_points(const uint32_t* from, uint32_t* into) {
  const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const uint32_t gap = kSpectrumPrime - from[i];
  into[i] = into[i] < gap ? into[i] + from[i] : into[i] - gap;
}

/// A block has one spectrum.
__global__ void __launch_bounds__(kMostRingThreads)
    pack_spectrum(WideRing wide, const uint32_t* spectra, uint32_t bits, uint32_t* out) {
  const Arithmetic ring(wide);
  uint32_t* const values = dynamic_shared<uint32_t>();
  const uint32_t* const spectrum = spectra + uint64_t{blockIdx.x} * ring.d();
  together(ring.d(), [&](uint32_t i) { values[i] = ring.times(spectrum[i], ring.one_over_d); });
  ring.backward(values);
  together(ring.d(),
           [&](uint32_t i) { values[i] = ring.scaled(values[i], bits) & ((1U << bits) - 1); });

  const uint32_t words = ring.d() / 32 * bits;
  together(words, [&](uint32_t w) {
    uint32_t i = 32 * w / bits;
    uint32_t word = values[i] >> (32 * w - i * bits);
    while (++i * bits < 32 * (w + 1)) word |= values[i] << (i * bits - 32 * w);
    out[uint64_t{blockIdx.x} * words + w] = word;
  });
}

}  // namespace

void multiply_spectra(Device& device, const SpectrumOperands& operands, uint64_t vectors) {
  static_assert(kSpectrumVectorsAtOnce == 4);
  const auto kernel = vectors == 1   ? multiply_add<1>
                      : vectors == 2 ? multiply_add<2>
                      : vectors == 3 ? multiply_add<3>
                                     : multiply_add<4>;
  const uint64_t groups = (operands.columns + kColumnsPerBlock - 1) / kColumnsPerBlock;
  launch(device, "multiply_spectra", kernel, {groups * kStrips, kColumnsPerBlock * kWarp},
         operands);
}

void add_spectra(Device& device, const uint32_t* from, uint32_t* into, uint64_t count) {
  launch(device, "add_spectra", add_points, {count * kSpectrumWords / 256, 256}, from, into);
}

void pack_coefficients(Device& device, const WideRing& ring, const uint32_t* spectra,
                       uint64_t count, uint32_t bits, uint32_t* out) {
  launch(device, "pack_coefficients", pack_spectrum, ring_grid(ring, count, 1), ring, spectra, bits,
         out);
}

}  // namespace octopir::kernels::cuda
