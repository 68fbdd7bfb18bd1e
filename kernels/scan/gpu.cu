#include "kernels/runtime/cuda/kernel.cuh"
#include "kernels/scan/gpu_kernels.hpp"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kDirectThreads = 256;
constexpr uint32_t kTableThreads = 128;
constexpr uint32_t kTableLanes = 8;  // 8 x 16 bytes span the banks once, so no look-up conflicts
constexpr uint32_t kTables = kTableThreads / kTableLanes;

__device__ uint4 operator^(uint4 a, uint4 b) {
  return {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w};
}

/// The grid is [split of the rows][strip of the columns][group of planes], so that the blocks that
/// read the same bytes run together and share them in L2.
struct Place {
  uint64_t plane;  ///< the block's first
  uint64_t byte;   ///< the thread's, in a row; past the pitch in a ragged strip

  __device__ Place(const PlaneScan& scan, uint32_t planes, uint32_t lanes) {
    const uint32_t groups = scan.planes / planes;
    plane = uint64_t{blockIdx.x % groups} * planes;
    byte = (uint64_t{blockIdx.x / groups} * lanes + threadIdx.x % lanes) * sizeof(uint4);
  }
};

/// Which of the 64 rows of a word of the planes are in the tile.
__device__ uint64_t rows_present(const PlaneScan& scan, uint64_t word) {
  const uint64_t left = scan.first_bit + scan.rows - 64 * word;
  const uint64_t present = left < 64 ? (uint64_t{1} << left) - 1 : ~uint64_t{0};
  return word == 0 ? present >> scan.first_bit << scan.first_bit : present;
}

/// 16 bytes of each of the rows from `bit` on that `wanted` marks, and zeros for the others. The
/// loads are all in flight together.
template <uint32_t kRows>
__device__ void load_rows(const PlaneScan& scan, uint64_t bit, uint64_t byte, uint32_t wanted,
                          uint4 (&rows)[kRows]) {
  uint64_t at = (bit - scan.first_bit) * scan.pitch + byte;  // wraps before the first row
#pragma unroll
  for (uint32_t i = 0; i < kRows; ++i, at += scan.pitch) {
    rows[i] = wanted >> i & 1 ? __ldg(reinterpret_cast<const uint4*>(scan.bytes + at)) : uint4{};
  }
}

__device__ void add_to_sums(const PlaneScan& scan, uint64_t plane, uint64_t byte, uint4 value) {
  auto* sum = reinterpret_cast<unsigned long long*>(scan.sums + plane * scan.pitch + byte);
  atomicXor(sum, uint64_t{value.y} << 32 | value.x);
  atomicXor(sum + 1, uint64_t{value.w} << 32 | value.z);
}

/// A warp reads 512 bytes of each row that some plane selects, and keeps the sums in registers.
template <uint32_t kPlanes>
__global__ void __launch_bounds__(kDirectThreads) scan_direct(PlaneScan scan) {
  constexpr uint32_t kWarps = kDirectThreads / kWarp;
  const Place place(scan, kPlanes, kWarp);
  const uint32_t warp = threadIdx.x / kWarp;
  const bool inside = place.byte < scan.pitch;
  const auto* halves = reinterpret_cast<const uint32_t*>(scan.bits + place.plane * scan.words);

  uint4 sums[kPlanes] = {};
  for (uint64_t half = blockIdx.y * kWarps + warp; inside && half < 2 * scan.words;
       half += gridDim.y * kWarps) {
    uint32_t bits[kPlanes];
    uint32_t wanted = 0;
#pragma unroll
    for (uint32_t p = 0; p < kPlanes; ++p) wanted |= bits[p] = halves[2 * p * scan.words + half];
    wanted &= rows_present(scan, half / 2) >> half % 2 * 32;

#pragma unroll 1
    for (uint32_t first = 0; first < 32; first += 8) {
      uint4 rows[8];
      load_rows(scan, 32 * half + first, place.byte, wanted >> first, rows);
#pragma unroll
      for (uint32_t p = 0; p < kPlanes; ++p) {
#pragma unroll
        for (uint32_t i = 0; i < 8; ++i) {
          if (kPlanes == 1 || (bits[p] >> first >> i & 1) != 0) sums[p] = sums[p] ^ rows[i];
        }
      }
    }
  }

  // The warps add up in shared memory first, which leaves an eighth of the atomics.
  __shared__ uint4 partial[kPlanes][kDirectThreads];
#pragma unroll
  for (uint32_t p = 0; p < kPlanes; ++p) partial[p][threadIdx.x] = sums[p];
  __syncthreads();
  if (warp >= kPlanes || !inside) return;
  uint4 sum{};
  for (uint32_t t = threadIdx.x % kWarp; t < kDirectThreads; t += kWarp)
    sum = sum ^ partial[warp][t];
  add_to_sums(scan, place.plane + warp, place.byte, sum);
}

/// The method of the Four Russians. A block takes 128 bytes of 64 rows at a time. Each eight lanes
/// tabulate the 16 sums of four rows, then look up all 16 tables for kEach planes of their own.
template <uint32_t kEach>
__global__ void __launch_bounds__(kTableThreads) scan_tables(PlaneScan scan) {
  __shared__ uint4 tables[kTables][16][kTableLanes];
  const Place place(scan, kEach * kTables, kTableLanes);
  const uint32_t lane = threadIdx.x % kTableLanes;
  const uint32_t mine = threadIdx.x / kTableLanes;
  const uint64_t plane = place.plane + mine * kEach;
  const bool inside = place.byte < scan.pitch;

  uint4 rows[4];
  const auto load = [&](uint64_t word) {
    const uint32_t wanted = inside && word < scan.words ? rows_present(scan, word) >> 4 * mine : 0;
    load_rows(scan, 64 * word + 4 * mine, place.byte, wanted, rows);
  };
  load(blockIdx.y);
  tables[mine][0][lane] = uint4{};

  uint4 sums[kEach] = {};
  for (uint64_t word = blockIdx.y; word < scan.words; word += gridDim.y) {
    uint64_t bits[kEach];
#pragma unroll
    for (uint32_t p = 0; p < kEach; ++p)
      bits[p] = __ldg(scan.bits + (plane + p) * scan.words + word);

    uint4 entry{};
#pragma unroll
    for (uint32_t i = 1; i < 16; ++i) {  // in Gray's order, each entry is one row from the last
      entry = entry ^ rows[i % 2 != 0 ? 0 : i % 4 != 0 ? 1 : i % 8 != 0 ? 2 : 3];
      tables[mine][i ^ i / 2][lane] = entry;
    }
    __syncthreads();
    load(word + gridDim.y);  // these arrive during the look-ups

    // Given all 128 look-ups at once, ptxas starts so many of them early that it spills registers.
#pragma unroll 1
    for (uint32_t first = 0; first < kTables; first += 8) {
#pragma unroll
      for (uint32_t p = 0; p < kEach; ++p) {
        const auto picks = static_cast<uint32_t>(bits[p]);
        bits[p] >>= 32;
#pragma unroll
        for (uint32_t t = 0; t < 8; ++t) {
          sums[p] = sums[p] ^ tables[first + t][picks >> 4 * t & 15][lane];
        }
      }
    }
    __syncthreads();
  }
  if (!inside) return;
#pragma unroll
  for (uint32_t p = 0; p < kEach; ++p) add_to_sums(scan, plane + p, place.byte, sums[p]);
}

/// A warp turns 32 factors into half a word of each of their eight planes.
__global__ void split(const uint8_t* factors, uint64_t count, uint64_t halves, uint32_t* bits) {
  const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;  // whole warps
  const uint32_t factor = factors[i];
  const uint32_t lane = i % kWarp;
  uint32_t mine = 0;
  for (uint32_t k = 0; k < 8; ++k) {
    const uint32_t plane = __ballot_sync(kAllLanes, factor >> k & 1);
    if (lane == k) mine = plane;
  }
  if (lane < 8) bits[(i / kWarp / halves * 8 + lane) * halves + i / kWarp % halves] = mine;
}

__global__ void join(const uint8_t* sums, uint64_t pitch, uint64_t planes_each, uint64_t row_bytes,
                     uint64_t count, uint8_t* out) {
  const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const uint8_t* column = sums + i / row_bytes * planes_each * pitch + i % row_bytes;
  uint32_t sum = 0;
  for (uint64_t k = planes_each; k-- > 0;) sum = sum << 1 ^ (sum >> 7) * 0x11B ^ column[k * pitch];
  out[i] = sum;
}

constexpr uint64_t ceil_div(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

}  // namespace

void scan_planes(Device& device, const PlaneScan& scan, uint64_t blocks) {
  const uint64_t group = planes_at_once(scan.planes);
  const bool direct = group <= kMostDirectPlanes;
  const uint64_t strips = ceil_div(scan.pitch / sizeof(uint4), direct ? kWarp : kTableLanes);
  Grid grid{strips * (scan.planes / group), direct ? kDirectThreads : kTableThreads};

  // A block takes 256 rows or more, beside which its atomics are few, and all take about as many.
  const uint64_t steps = ceil_div(scan.words, 4);
  grid.blocks_y = ceil_div(steps, ceil_div(steps, ceil_div(blocks, grid.blocks)));

  void (*const kernels[])(PlaneScan) = {scan_direct<1>, scan_direct<2>, scan_direct<4>,
                                        scan_direct<8>, scan_tables<1>, scan_tables<2>,
                                        scan_tables<4>, scan_tables<8>};
  launch(device, "scan", kernels[__builtin_ctzll(group)], grid, scan);
}

void split_planes(Device& device, const uint8_t* factors, uint64_t batch, uint64_t words,
                  uint64_t* bits) {
  const uint64_t count = batch * words * 64;
  launch(device, "split_planes", split, {ceil_div(count, 256), 256}, factors, count, 2 * words,
         reinterpret_cast<uint32_t*>(bits));
}

void join_planes(Device& device, const uint8_t* sums, uint64_t pitch, uint64_t planes_each,
                 uint64_t batch, uint64_t row_bytes, uint8_t* out) {
  const uint64_t count = batch * row_bytes;
  launch(device, "join_planes", join, {ceil_div(count, 256), 256}, sums, pitch, planes_each,
         row_bytes, count, out);
}

}  // namespace octopir::kernels::cuda
