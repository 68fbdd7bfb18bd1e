#include "kernels/runtime/cuda/byte_window.cuh"
#include "kernels/word_product/gpu_kernels.hpp"

namespace octopir::kernels::cuda {
namespace {

constexpr uint64_t kPrime = (uint64_t{1} << 47) + 5;
constexpr uint32_t kLimbs = 6;
constexpr uint32_t kSliceBytes = 96;
constexpr uint32_t kSliceQuads = kSliceBytes / 4;
constexpr uint32_t kSteps = kSliceBytes / 32;
constexpr uint32_t kStrips = kWordProductColumns / 8;

// A warp sums 48 rows of a strip of 8 columns, in 72 registers a lane: with more, sm_90 spills. A
// block is 2 x 6 warps.
constexpr uint32_t kWarpTiles = 3;
constexpr uint32_t kBlockRows = 2 * 16 * kWarpTiles;
constexpr uint32_t kBlockStrips = kStrips / 2;
constexpr uint32_t kThreads = 2 * kBlockStrips * kWarp;
constexpr uint32_t kLoads = kBlockRows * kSliceQuads / kThreads;

/// For less than 2^56. Each 2^47 is -5.
__device__ uint64_t reduced(uint64_t value) {
  const uint64_t folded = value % (uint64_t{1} << 47) + kPrime - 5 * (value >> 47);
  return folded < kPrime ? folded : folded - kPrime;
}

/// Two residues take three words.
struct Pair {
  uint32_t words[3];

  __device__ uint64_t first() const { return uint64_t{words[1] & 0xFFFF} << 32 | words[0]; }
  __device__ uint64_t second() const { return uint64_t{words[2]} << 16 | words[1] >> 16; }

  __device__ void add(uint64_t to_first, uint64_t to_second) {
    const uint64_t a = reduced(first() + to_first);
    const uint64_t b = reduced(second() + to_second);
    words[0] = a;
    words[1] = a >> 32 | b << 16;
    words[2] = b >> 16;
  }
};

/// Fragments are [matrix][strip][step][pair of limbs][lane]. The order of a sum's terms is free, so
/// lane 4g + t takes eight neighbouring bytes of each step, from byte 8t.
__global__ void lay_out(const Pair* residues, uint4* fragments) {
  const uint32_t strip = blockIdx.x % kStrips;
  const uint32_t step = threadIdx.x / kWarp;
  const uint32_t lane = threadIdx.x % kWarp;
  const uint32_t column = 8 * strip + lane / 4;
  const uint64_t first_row = uint64_t{blockIdx.x / kStrips} * 48 + 16 * step + lane % 4 * 4;

  uint32_t limbs[kLimbs][2] = {};
#pragma unroll
  for (uint32_t byte = 0; byte < 8; ++byte) {
    const Pair pair = residues[((first_row + byte / 2) * kWordProductColumns + column) / 2];
    const uint64_t entry =
        reduced((column % 2 == 0 ? pair.first() : pair.second()) << byte % 2 * 8);
#pragma unroll
    for (uint32_t l = 0; l < kLimbs; ++l)
      limbs[l][byte / 4] |= static_cast<uint32_t>(entry >> 8 * l & 0xFF) << byte % 4 * 8;
  }
  uint4* to = fragments + (uint64_t{blockIdx.x} * kSteps + step) * (kLimbs / 2) * kWarp + lane;
#pragma unroll
  for (uint32_t l = 0; l < kLimbs; l += 2)
    to[l / 2 * kWarp] = {limbs[l][0], limbs[l][1], limbs[l + 1][0], limbs[l + 1][1]};
}

/// The sum of the limbs' sums, each at its place: below 2^49, and right modulo the prime.
__device__ uint64_t joined(const uint32_t (&sums)[kLimbs][4], uint32_t i) {
  const auto three = [&](uint32_t l) {
    return sums[l][i] + (uint64_t{sums[l + 1][i]} << 8) + (uint64_t{sums[l + 2][i]} << 16);
  };
  const uint64_t high = three(3);
  return three(0) + (high % (1 << 23) << 24) + kPrime - 5 * (high >> 23);
}

/// The rows of the output from `first_row` to `end_row`, across the groups. A block stages one
/// item's slices in shared memory while it multiplies those of the item before.
__global__ void __launch_bounds__(kThreads)
    multiply_slices(WordWindow window, uint64_t slices, uint64_t first_row, uint64_t end_row) {
  __shared__ __align__(8) uint32_t staged[2][kBlockRows * kSliceQuads];
  __shared__ int64_t starts[kBlockRows];    // in the window, of each row's slice of the first item
  __shared__ uint32_t lengths[kBlockRows];  // an item's last slice may be short

  const uint64_t block_row = first_row + uint64_t{blockIdx.x / 2} * kBlockRows;
  if (threadIdx.x < kBlockRows) {
    const uint64_t row = min(block_row + threadIdx.x, end_row - 1);
    const uint64_t within = row % slices * kSliceBytes;
    starts[threadIdx.x] =
        row / slices * window.matrices * window.item_bytes + within - window.offset;
    lengths[threadIdx.x] = min(window.item_bytes - within, uint64_t{kSliceBytes});
  }
  __syncthreads();

  // A short window misses most items.
  const auto items_within = [&](int64_t bytes) -> uint32_t {
    return bytes <= 0 ? 0 : min((bytes - 1) / window.item_bytes + 1, window.matrices);
  };
  const uint32_t first_item = items_within(1 - int64_t{kSliceBytes} - starts[kBlockRows - 1]);
  const uint32_t end_item = items_within(static_cast<int64_t>(window.size) - starts[0]);
  if (first_item >= end_item) return;

  const ByteWindow bytes(window.bytes, window.size);
  const uint32_t byte = threadIdx.x % kSliceQuads * 4;
  const auto row_of = [](uint32_t load) {
    return threadIdx.x / kSliceQuads + load * (kThreads / kSliceQuads);
  };
  uint2 loaded[kLoads];
  const auto load = [&](uint32_t item) {
#pragma unroll
    for (uint32_t i = 0; i < kLoads; ++i)
      loaded[i] = bytes.words_around(starts[row_of(i)] + item * window.item_bytes + byte);
  };

  const uint32_t lane = threadIdx.x % kWarp;
  const uint32_t strip = blockIdx.x % 2 * kBlockStrips + threadIdx.x / kWarp % kBlockStrips;
  const uint32_t warp_row = threadIdx.x / kWarp / kBlockStrips * 16 * kWarpTiles;
  const uint32_t rows = min(end_row - block_row, uint64_t{kBlockRows});
  uint32_t sums[kWarpTiles][kLimbs][4] = {};

  load(first_item);
  for (uint32_t item = first_item; item < end_item; ++item) {
#pragma unroll
    for (uint32_t i = 0; i < kLoads; ++i) {
      const uint32_t quad =
          ByteWindow::aligned(loaded[i], starts[row_of(i)] + item * window.item_bytes);
      staged[item % 2][threadIdx.x + i * kThreads] =
          quad & low_bits(8 * (max(lengths[row_of(i)], byte) - byte));
    }
    __syncthreads();
    if (item + 1 < end_item) load(item + 1);
    if (warp_row >= rows) continue;

    const uint4* fragment = reinterpret_cast<const uint4*>(window.fragments) +
                            (item * kStrips + strip) * kSteps * (kLimbs / 2) * kWarp + lane;
    // Rows are 24 words apart, so the 8 bytes of half a warp's lanes span the banks once.
    const uint2* slice = reinterpret_cast<const uint2*>(staged[item % 2]) +
                         (warp_row + lane / 4) * (kSliceQuads / 2) + lane % 4;
#pragma unroll
    for (uint32_t step = 0; step < kSteps; ++step) {
      uint4 b[kLimbs / 2];
#pragma unroll
      for (uint32_t l = 0; l < kLimbs / 2; ++l)
        b[l] = __ldg(fragment + (step * (kLimbs / 2) + l) * kWarp);
#pragma unroll
      for (uint32_t tile = 0; tile < kWarpTiles; ++tile) {
        const uint2 upper = slice[16 * tile * (kSliceQuads / 2) + 4 * step];
        const uint2 lower = slice[(16 * tile + 8) * (kSliceQuads / 2) + 4 * step];
        const uint32_t a[4] = {upper.x, lower.x, upper.y, lower.y};
#pragma unroll
        for (uint32_t l = 0; l < kLimbs / 2; ++l) {
          mma_u8_16x8x32(sums[tile][2 * l], a, {b[l].x, b[l].y});
          mma_u8_16x8x32(sums[tile][2 * l + 1], a, {b[l].z, b[l].w});
        }
      }
    }
  }

#pragma unroll
  for (uint32_t half = 0; half < 2 * kWarpTiles; ++half) {
    const uint32_t row = warp_row + 8 * half + lane / 4;
    if (row >= rows) continue;
    reinterpret_cast<Pair*>(
        window.out)[(block_row + row) * (kWordProductColumns / 2) + 4 * strip + lane % 4]
        .add(joined(sums[half / 2], half % 2 * 2), joined(sums[half / 2], half % 2 * 2 + 1));
  }
}

__global__ void add_pairs(const Pair* from, Pair* into, uint64_t count) {
  const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) into[i].add(from[i].first(), from[i].second());
}

}  // namespace

void make_fragments(Device& device, const uint8_t* residues, uint64_t matrices,
                    uint8_t* fragments) {
  launch(device, "make_fragments", lay_out, {matrices * kStrips, kSteps * kWarp},
         reinterpret_cast<const Pair*>(residues), reinterpret_cast<uint4*>(fragments));
}

void multiply_words(Device& device, const WordWindow& window) {
  const uint64_t slices = ceil_div(window.item_bytes, kSliceBytes);
  const uint64_t group_bytes = window.matrices * window.item_bytes;
  const uint64_t first_row = window.offset / group_bytes * slices;
  const uint64_t end_row = ceil_div(window.offset + window.size, group_bytes) * slices;
  launch(device, "word_product", multiply_slices,
         {2 * ceil_div(end_row - first_row, kBlockRows), kThreads}, window, slices, first_row,
         end_row);
}

void add_residues(Device& device, const uint8_t* from, uint8_t* into, uint64_t count) {
  launch(device, "add_residues", add_pairs, {ceil_div(count / 2, 256), 256},
         reinterpret_cast<const Pair*>(from), reinterpret_cast<Pair*>(into), count / 2);
}

}  // namespace octopir::kernels::cuda
