#include "kernels/runtime/cuda/kernel.cuh"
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

  __device__ uint32_t residue() const {
    constexpr uint64_t kFold = kSpectrumFold;
    const uint64_t folded = (low & 0xFFFFFFFF) + (low >> 32) * kFold + carries * (kFold * kFold);
    return static_cast<uint32_t>(folded % kSpectrumPrime);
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

  WideSum sums[kVectors][4];
#pragma unroll
  for (uint32_t v = 0; v < kVectors; ++v) {
    const uint4 before = out[v * o.columns * kQuads];
    sums[v][0] = {before.x, 0};
    sums[v][1] = {before.y, 0};
    sums[v][2] = {before.z, 0};
    sums[v][3] = {before.w, 0};
  }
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
    out[v * o.columns * kQuads] = make_uint4(sums[v][0].residue(), sums[v][1].residue(),
                                             sums[v][2].residue(), sums[v][3].residue());
  }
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

}  // namespace octopir::kernels::cuda
