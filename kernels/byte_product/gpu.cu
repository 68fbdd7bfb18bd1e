#include "kernels/byte_product/gpu_kernels.hpp"
#include "kernels/runtime/cuda/kernel.cuh"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kProductThreads = 128;
constexpr uint32_t kStripColumns = 128;  // 16 for each of a warp's eight groups of lanes

// The steps of a warp: enough that its atomics count for little, and so few that no sum overflows.
constexpr uint64_t kFewestSteps = 8;
constexpr uint64_t kMostSteps = 1024;
static_assert(kMostSteps * kStepRows * 255 * 255 < uint64_t{1} << 31);

constexpr uint64_t ceil_div(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

__device__ uint64_t thread_in_grid() { return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void split(const uint32_t* factors, LimbPlanes planes) {
  const uint64_t i = thread_in_grid();
  if (i >= planes.size()) return;
  const uint64_t pairs = planes.groups() * planes.pairs_at_once();
  const uint32_t lane = i % kWarp;
  const uint64_t vector = i / kWarp % pairs * 2 + lane / 16;
  const uint64_t first = i / kWarp / pairs * kStepRows + lane % 4 * 8;
  uint64_t limbs = 0;
  for (uint32_t r = 0; r < 8 && vector < planes.vectors && first + r < planes.rows; ++r) {
    const uint64_t limb = factors[vector * planes.rows + first + r] >> lane / 4 % 4 * 8 & 0xFF;
    limbs |= limb << 8 * r;
  }
  planes.limbs[i] = limbs;
}

/// From a word of each of four rows to a word of each of their four columns.
__device__ void transpose(uint32_t w0, uint32_t w1, uint32_t w2, uint32_t w3, uint32_t* columns) {
  const uint32_t left[2] = {__byte_perm(w0, w1, 0x5140), __byte_perm(w2, w3, 0x5140)};
  const uint32_t right[2] = {__byte_perm(w0, w1, 0x7362), __byte_perm(w2, w3, 0x7362)};
  columns[0] = __byte_perm(left[0], left[1], 0x5410);
  columns[1] = __byte_perm(left[0], left[1], 0x7632);
  columns[2] = __byte_perm(right[0], right[1], 0x5410);
  columns[3] = __byte_perm(right[0], right[1], 0x7632);
}

/// The 16 columns from `column` on, of four rows. Bytes outside the matrix are zeros.
__device__ void load_columns(const LimbProduct& product, uint64_t row, uint64_t column,
                             uint32_t (&columns)[16]) {
  uint4 w[4];
#pragma unroll
  for (uint32_t i = 0; i < 4; ++i) {
    const uint64_t at = (row + i) * product.pitch + column;
    const bool inside = row + i < product.planes.rows && column < product.columns;
    w[i] = inside ? __ldg(reinterpret_cast<const uint4*>(product.bytes + at)) : uint4{};
  }
  transpose(w[0].x, w[1].x, w[2].x, w[3].x, columns);
  transpose(w[0].y, w[1].y, w[2].y, w[3].y, columns + 4);
  transpose(w[0].z, w[1].z, w[2].z, w[3].z, columns + 8);
  transpose(w[0].w, w[1].w, w[2].w, w[3].w, columns + 12);
}

/// Two neighbouring lanes have two limbs each of two columns' sums. Each ends with one whole sum.
__device__ uint32_t join_limbs(const uint32_t (&limbs)[4]) {
  const bool upper = threadIdx.x % 2 == 1;
  const uint32_t even = limbs[0] + (limbs[1] << 8);
  const uint32_t odd = limbs[2] + (limbs[3] << 8);
  const uint32_t other = __shfl_xor_sync(kAllLanes, upper ? even : odd, 1);
  return upper ? other + (odd << 16) : even + (other << 16);
}

/// A warp takes `steps` x 32 rows of a strip, straight from memory into the operands: lane 4g + t
/// has rows 8t to 8t + 7 of the strip's g-th 16 columns. Warps that read the same bytes for other
/// vectors are neighbours, and share them in the caches.
template <uint32_t kPairs>
__global__ void __launch_bounds__(kProductThreads) multiply(LimbProduct product, uint64_t steps) {
  const LimbPlanes& planes = product.planes;
  const uint32_t lane = threadIdx.x % kWarp;
  const uint64_t warp = thread_in_grid() / kWarp;
  const uint64_t strips = ceil_div(product.columns, kStripColumns);
  const uint64_t groups = planes.groups();
  const uint64_t group = warp % groups;
  const uint64_t column = warp / groups % strips * kStripColumns + lane / 4 * 16;
  const uint64_t first = warp / groups / strips * steps;
  if (first >= planes.steps()) return;  // whole warps

  uint32_t sums[kPairs][8][4] = {};
  for (uint64_t step = first; step < first + steps && step < planes.steps(); ++step) {
    uint32_t top[16];
    uint32_t bottom[16];
    load_columns(product, step * kStepRows + lane % 4 * 8, column, top);
    load_columns(product, step * kStepRows + lane % 4 * 8 + 4, column, bottom);
#pragma unroll
    for (uint32_t p = 0; p < kPairs; ++p) {
      const uint64_t both =
          __ldg(planes.limbs + ((step * groups + group) * kPairs + p) * kWarp + lane);
      const uint32_t limbs[2] = {static_cast<uint32_t>(both), static_cast<uint32_t>(both >> 32)};
#pragma unroll
      for (uint32_t m = 0; m < 8; ++m) {
        const uint32_t bytes[4] = {top[2 * m], top[2 * m + 1], bottom[2 * m], bottom[2 * m + 1]};
        mma_u8_16x8x32(sums[p][m], bytes, limbs);
      }
    }
  }

#pragma unroll
  for (uint32_t p = 0; p < kPairs; ++p) {
    const uint64_t vector = (group * kPairs + p) * 2 + lane % 4 / 2;
#pragma unroll
    for (uint32_t m = 0; m < 8; ++m) {
      const uint32_t sum = join_limbs(sums[p][m]);
      const uint64_t mine = column + 2 * m + lane % 2;
      if (vector < planes.vectors && mine < product.columns) {
        atomicAdd(product.sums + vector * product.sum_stride + mine, sum);
      }
    }
  }
}

__global__ void widen(const uint32_t* from, uint64_t count, uint64_t vectors, uint64_t runs,
                      uint64_t run, uint64_t* to) {
  const uint64_t i = thread_in_grid();
  if (i >= count) return;
  const uint64_t place = i / run;
  const uint64_t outer = place / vectors / runs;
  to[i] =
      from[((outer * vectors + place % vectors) * runs + place / vectors % runs) * run + i % run];
}

}  // namespace

void split_limbs(Device& device, const uint32_t* factors, const LimbPlanes& planes) {
  launch(device, "split_limbs", split, {ceil_div(planes.size(), 256), 256}, factors, planes);
}

void multiply_limbs(Device& device, const LimbProduct& product, uint64_t warps) {
  const LimbPlanes& planes = product.planes;
  const uint64_t across = planes.groups() * ceil_div(product.columns, kStripColumns);
  const uint64_t even = ceil_div(planes.steps(), ceil_div(warps, across));
  const uint64_t steps = even < kFewestSteps ? kFewestSteps : even > kMostSteps ? kMostSteps : even;
  const uint64_t threads = across * ceil_div(planes.steps(), steps) * kWarp;
  void (*const kernels[])(LimbProduct, uint64_t) = {multiply<1>, multiply<2>, multiply<4>};
  launch(device, "byte_product", kernels[planes.pairs_at_once() / 2],
         {ceil_div(threads, kProductThreads), kProductThreads}, product, steps);
}

void widen_by_runs(Device& device, const uint32_t* from, uint64_t outer, uint64_t vectors,
                   uint64_t runs, uint64_t run, uint64_t* to) {
  const uint64_t count = outer * vectors * runs * run;
  launch(device, "widen_by_runs", widen, {ceil_div(count, 256), 256}, from, count, vectors, runs,
         run, to);
}

}  // namespace octopir::kernels::cuda
