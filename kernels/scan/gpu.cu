#include "kernels/runtime/cuda/kernel.cuh"
#include "kernels/scan/gpu_kernels.hpp"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kDirectThreads = 256;
constexpr uint32_t kTableLanes = 8;  // 8 x 16 bytes span the banks once, so no look-up conflicts

/// The grid is [split of the rows][strip of the columns][group of planes], so that the blocks that
/// read the same bytes run together and share them in L2.
struct Place {
  uint64_t plane;  ///< the block's first
  uint64_t byte;   ///< the thread's, in a row; past the pitch in a ragged strip

  __device__ Place(const PlaneScan& scan, uint32_t planes, uint32_t lanes) {
    const uint32_t groups = ceil_div(scan.planes, planes);
    plane = uint64_t{blockIdx.x % groups} * planes;
    byte = (uint64_t{blockIdx.x / groups} * lanes + threadIdx.x % lanes) * sizeof(uint4);
  }
};

/// A group's planes beyond the last repeat it, and their sums are dropped.
__device__ const uint64_t* bits_of(const PlaneScan& scan, uint64_t plane) {
  return scan.bits.words + min(plane, scan.planes - 1) * scan.bits.stride;
}

/// Which of the 64 rows of a word of the planes are in the tile.
__device__ uint64_t rows_present(const PlaneScan& scan, uint64_t word) {
  const uint64_t first = scan.bits.first_bit;
  const uint64_t left = first + scan.rows - 64 * word;
  const uint64_t present = left < 64 ? (uint64_t{1} << left) - 1 : ~uint64_t{0};
  return word == 0 ? present >> first << first : present;
}

/// 16 bytes of each of the rows from `bit` on that `wanted` marks, and zeros for the others. The
/// loads are all in flight together.
template <uint32_t kRows>
__device__ void load_rows(const PlaneScan& scan, uint64_t bit, uint64_t byte, uint32_t wanted,
                          uint4 (&rows)[kRows]) {
  uint64_t at = (bit - scan.bits.first_bit) * scan.pitch + byte;  // wraps before the first row
#pragma unroll
  for (uint32_t i = 0; i < kRows; ++i, at += scan.pitch) {
    rows[i] = wanted >> i & 1 ? __ldg(reinterpret_cast<const uint4*>(scan.bytes + at)) : uint4{};
  }
}

__device__ void add_to_sums(const PlaneScan& scan, uint64_t plane, uint64_t byte, uint4 value) {
  if (plane >= scan.planes) return;
  auto* sum = reinterpret_cast<unsigned long long*>(scan.sums + plane * scan.pitch + byte);
  atomicXor(sum, uint64_t{value.y} << 32 | value.x);
  atomicXor(sum + 1, uint64_t{value.w} << 32 | value.z);
}

/// A warp reads 512 bytes of each row that some plane selects, and keeps the sums in registers.
template <uint32_t kPlanes>
__global__ void __launch_bounds__(kDirectThreads, kPlanes <= 2 ? 4 : 2)
    scan_direct(PlaneScan scan) {
  constexpr uint32_t kWarps = kDirectThreads / kWarp;
  const Place place(scan, kPlanes, kWarp);
  const uint32_t warp = threadIdx.x / kWarp;
  const bool inside = place.byte < scan.pitch;

  uint4 sums[kPlanes] = {};
  for (uint64_t half = blockIdx.y * kWarps + warp; inside && half < 2 * scan.words();
       half += gridDim.y * kWarps) {
    uint32_t bits[kPlanes];
    uint32_t wanted = 0;
#pragma unroll
    for (uint32_t p = 0; p < kPlanes; ++p) {
      wanted |= bits[p] = reinterpret_cast<const uint32_t*>(bits_of(scan, place.plane + p))[half];
    }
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

/// The method of the Four Russians. A block takes 128 bytes of 64 rows at a time, and a team is
/// eight lanes. One team for each kRows rows tabulates all of their sums. Then each of the kTeams
/// looks up every table for kEach planes of its own: the more planes, the larger the tables that
/// pay.
template <uint32_t kEach, uint32_t kTeams, uint32_t kRows>
struct Tabulation {
  static constexpr uint32_t kThreads = kTeams * kTableLanes;
  static constexpr uint32_t kTables = ceil_div(64, kRows);
  static constexpr uint32_t kEntries = 1U << kRows;
  using Table = uint4[kEntries][kTableLanes];
  static_assert(kTables <= kTeams);

  /// In Gray's order, each entry is one row from the last.
  __device__ static void build(Table& table, const uint4 (&rows)[kRows]) {
    uint4 entry{};
#pragma unroll
    for (uint32_t i = 1; i < kEntries; ++i) {
      entry = entry ^ rows[i % 2 != 0    ? 0
                           : i % 4 != 0  ? 1
                           : i % 8 != 0  ? 2
                           : i % 16 != 0 ? 3
                                         : kRows - 1];
      table[i ^ i / 2][threadIdx.x % kTableLanes] = entry;
    }
  }

  /// Uses up the lowest bits, on kCount tables.
  template <uint32_t kCount>
  __device__ static void look_up(const Table* tables, uint64_t (&bits)[kEach],
                                 uint4 (&sums)[kEach]) {
#pragma unroll
    for (uint32_t p = 0; p < kEach; ++p) {
      const auto picks = static_cast<uint32_t>(bits[p]);
      bits[p] >>= kCount * kRows;
#pragma unroll
      for (uint32_t t = 0; t < kCount; ++t) {
        // As an offset in bytes, the entry and the lane take one shift and one logical operation.
        const uint32_t place = kRows * t < 7 ? picks << (7 - kRows * t) : picks >> (kRows * t - 7);
        const uint32_t offset = (place & (kEntries - 1) << 7) | threadIdx.x % kTableLanes * 16;
        sums[p] = sums[p] ^ *reinterpret_cast<const uint4*>(
                                reinterpret_cast<const char*>(tables[t]) + offset);
      }
    }
  }
};

/// The most blocks on a multiprocessor that leave each enough registers, on every architecture.
constexpr uint32_t blocks_at_once(uint32_t each, uint32_t teams) {
  return teams > 16 ? 64 / teams : each <= 2 ? 7 - each : 3;
}

template <uint32_t kEach, uint32_t kTeams, uint32_t kRows>
__global__ void __launch_bounds__((kTeams * kTableLanes), blocks_at_once(kEach, kTeams))
    scan_tables(PlaneScan scan) {
  using Method = Tabulation<kEach, kTeams, kRows>;
  constexpr uint32_t kAtOnce = kRows == 5 ? 6 : kEach == 8 ? 4 : 8;  // tables, in 32 bits or fewer
  constexpr uint32_t kWhole = 64 / kRows;
  auto* const tables = dynamic_shared<typename Method::Table>();
  const Place place(scan, kEach * kTeams, kTableLanes);
  const uint32_t team = threadIdx.x / kTableLanes;
  const uint64_t plane = place.plane + team * kEach;
  const bool inside = place.byte < scan.pitch;
  const bool builds = team < Method::kTables;

  uint4 rows[kRows];
  const auto load = [&](uint64_t word) {
    const bool any = builds && inside && word < scan.words();
    load_rows(scan, 64 * word + kRows * team, place.byte,
              any ? rows_present(scan, word) >> kRows * team : 0, rows);
  };
  load(blockIdx.y);
  if (builds) tables[team][0][threadIdx.x % kTableLanes] = uint4{};

  uint4 sums[kEach] = {};
  for (uint64_t word = blockIdx.y; word < scan.words(); word += gridDim.y) {
    uint64_t bits[kEach];
#pragma unroll
    for (uint32_t p = 0; p < kEach; ++p) bits[p] = __ldg(bits_of(scan, plane + p) + word);
    if (builds) Method::build(tables[team], rows);
    __syncthreads();
    load(word + gridDim.y);  // these arrive during the look-ups

    // Given all the look-ups at once, ptxas starts so many of them early that it spills registers.
#pragma unroll 1
    for (uint32_t first = 0; first < kWhole; first += kAtOnce) {
      Method::template look_up<kAtOnce>(tables + first, bits, sums);
    }
    if (kWhole < Method::kTables) Method::template look_up<1>(tables + kWhole, bits, sums);
    __syncthreads();
  }
  if (!inside) return;
#pragma unroll
  for (uint32_t p = 0; p < kEach; ++p) add_to_sums(scan, plane + p, place.byte, sums[p]);
}

struct Instance {
  void (*kernel)(PlaneScan);
  uint32_t threads = kDirectThreads;
  uint32_t lanes = kWarp;  ///< across a strip
  uint32_t shared_bytes = 0;
};

template <uint32_t kEach, uint32_t kTeams, uint32_t kRows>
Instance with_tables() {
  using Method = Tabulation<kEach, kTeams, kRows>;
  return {scan_tables<kEach, kTeams, kRows>, Method::kThreads, kTableLanes,
          Method::kTables * sizeof(typename Method::Table)};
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

}  // namespace

void scan_planes(Device& device, const PlaneScan& scan, uint64_t blocks) {
  const Instance instances[] = {{scan_direct<1>},        {scan_direct<2>},
                                {scan_direct<4>},        {scan_direct<8>},
                                with_tables<1, 16, 4>(), with_tables<2, 16, 4>(),
                                with_tables<4, 16, 4>(), with_tables<8, 16, 4>(),
                                with_tables<8, 32, 5>(), with_tables<8, 64, 5>()};
  const uint64_t group = planes_at_once(scan.planes);
  const Instance& instance = instances[__builtin_ctzll(group)];
  const uint64_t strips = ceil_div(scan.pitch / sizeof(uint4), instance.lanes);
  Grid grid{strips * ceil_div(scan.planes, group), instance.threads, instance.shared_bytes};

  // A block takes 256 rows or more, beside which its atomics are few, and all take about as many.
  const uint64_t steps = ceil_div(scan.words(), 4);
  grid.blocks_y = ceil_div(steps, ceil_div(steps, ceil_div(blocks, grid.blocks)));
  launch(device, "scan", instance.kernel, grid, scan);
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
