#include "kernels/byte_product/gpu_kernels.hpp"
#include "kernels/runtime/cuda/kernel.cuh"
#include "kernels/runtime/cuda/rounding.hpp"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kThreads = 256;
constexpr uint32_t kWarpChunks = 4;  // of 16 columns, which one instruction takes

// The steps of a block: enough that its atomics count for little, and so few that no sum overflows.
constexpr uint64_t kFewestSteps = 32;
constexpr uint64_t kMostSteps = 1024;
static_assert(kMostSteps * kStepRows * 255 * 255 < uint64_t{1} << 31);

/// A lane's eight rows of a step are those that load_transposed gives it.
__global__ void split(const uint32_t* factors, uint64_t stride, LimbPlanes planes, uint64_t pairs) {
  const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= planes.steps() * pairs * kWarp) return;
  const uint32_t lane = i % kWarp;
  const uint64_t vector = i / kWarp % pairs * 2 + lane / 16;
  const uint64_t first = i / kWarp / pairs * kStepRows + lane % 4 * 2;
  uint64_t limbs = 0;
#pragma unroll
  for (uint32_t j = 0; j < 8; ++j) {
    const uint64_t row = first + j / 2 * 8 + j % 2;
    const uint32_t factor =
        vector < planes.vectors && row < planes.rows ? factors[vector * stride + row] : 0;
    limbs |= uint64_t{factor >> lane / 4 % 4 * 8 & 0xFF} << 8 * j;
  }
  planes.limbs[i] = limbs;
}

/// Two neighbouring lanes have two limbs each of two columns' sums. Each ends with one whole sum.
__device__ uint32_t join_limbs(const uint32_t (&limbs)[4]) {
  const bool upper = threadIdx.x % 2 == 1;
  const uint32_t even = limbs[0] + (limbs[1] << 8);
  const uint32_t odd = limbs[2] + (limbs[3] << 8);
  const uint32_t other = __shfl_xor_sync(kAllLanes, upper ? even : odd, 1);
  return upper ? other + (odd << 16) : even + (other << 16);
}

/// How a block covers a strip of columns for kPairs pairs of vectors. A warp has 64 columns for up
/// to eight pairs, in 128 registers. With more pairs, the warps share columns, and the strip
/// narrows.
template <uint32_t kPairs>
struct Tiling {
  static constexpr uint32_t kWarpPairs = kPairs < 8 ? kPairs : 8;
  static constexpr uint32_t kWarpsAcross = kThreads / kWarp / (kPairs / kWarpPairs);
  static constexpr uint32_t kChunks = kWarpsAcross * kWarpChunks;
  static constexpr uint32_t kColumns = 16 * kChunks;

  /// One step's operands, in shared memory.
  struct Stage {
    uint4 chunks[kStepRows][kChunks];
    uint2 limbs[kPairs][kWarp];

    /// Turned so that eight rows of one chunk span the banks, as eight chunks of one row do.
    __device__ uint4* at(uint32_t row, uint32_t chunk) { return &chunks[row][chunk ^ row % 8]; }
  };

  /// All but one are on their way at any time.
  static constexpr uint32_t kStages = (64 << 10) / sizeof(Stage);
};

/// Brings a block's steps to shared memory, one after another. Bytes outside the matrix are zeros.
template <uint32_t kPairs>
class Loader {
  using Tiles = Tiling<kPairs>;
  static constexpr uint32_t kRowsAtOnce = kThreads / Tiles::kChunks;
  static constexpr uint32_t kLimbChunks = kPairs * kWarp / 2;

 public:
  __device__ Loader(const LimbProduct& product, const uint8_t* matrix, uint64_t column,
                    const uint64_t* limbs, uint64_t limb_stride, uint64_t first_row, uint32_t rows)
      : limbs_(reinterpret_cast<const uint4*>(limbs) + threadIdx.x),
        limb_stride_(limb_stride / 2),
        pitch_(product.pitch),
        rows_left_(rows) {
    column += chunk() * 16;
    inside_ = column < product.columns;
    bytes_ = matrix + (first_row + row()) * pitch_ + column;
  }

  /// Commits a group even after the last step, so that waits count alike to the end.
  __device__ void start_next(typename Tiles::Stage& stage) {
    if (rows_left_ > 0) {
#pragma unroll
      for (uint32_t r = 0; r < kStepRows; r += kRowsAtOnce, bytes_ += kRowsAtOnce * pitch_) {
        const bool wanted = inside_ && static_cast<int>(row() + r) < rows_left_;
        copy_async(stage.at(row() + r, chunk()), bytes_, wanted);
      }
#pragma unroll
      for (uint32_t i = 0; i < kLimbChunks; i += kThreads) {
        if (kLimbChunks >= kThreads || threadIdx.x < kLimbChunks) {
          copy_async(reinterpret_cast<uint4*>(stage.limbs) + i + threadIdx.x, limbs_ + i, true);
        }
      }
      limbs_ += limb_stride_;
      rows_left_ -= kStepRows;
    }
    commit_copies();
  }

 private:
  __device__ static uint32_t row() { return threadIdx.x / Tiles::kChunks; }
  __device__ static uint32_t chunk() { return threadIdx.x % Tiles::kChunks; }

  const uint8_t* bytes_;
  const uint4* limbs_;
  uint64_t limb_stride_;
  uint64_t pitch_;
  int rows_left_;
  bool inside_;
};

/// Each byte comes from memory once, for all of the block's vectors. The load from shared memory
/// transposes pairs of columns, and one permutation for each register parts them: the even ones
/// become the operand's upper eight rows, and the odd ones its lower.
///
/// Blocks are [split of the rows][matrix][strip][group of vectors], so those that read the same
/// bytes or limbs run together and share them in L2.
template <uint32_t kPairs>
__global__ void __launch_bounds__(kThreads)
    multiply(LimbProduct product, uint32_t groups, uint32_t strips, uint32_t steps) {
  using Tiles = Tiling<kPairs>;
  auto* const stages = dynamic_shared<typename Tiles::Stage>();
  const LimbPlanes& planes = product.planes;
  const uint32_t lane = threadIdx.x % kWarp;
  const uint32_t first_chunk = threadIdx.x / kWarp % Tiles::kWarpsAcross * kWarpChunks;
  const uint32_t first_pair = threadIdx.x / kWarp / Tiles::kWarpsAcross * Tiles::kWarpPairs;
  const uint64_t group = blockIdx.x % groups;
  const uint64_t strip_column = uint64_t{blockIdx.x / groups % strips} * Tiles::kColumns;
  const uint64_t matrix = blockIdx.x / groups / strips;
  const uint64_t first_step = uint64_t{blockIdx.y} * steps;
  const uint32_t rows = min(planes.rows - first_step * kStepRows, steps * kStepRows);
  const uint64_t column = strip_column + 16 * first_chunk;
  const uint64_t first_vector = 2 * (group * kPairs + first_pair);
  const bool busy = column < product.columns && first_vector < planes.vectors;  // whole warps

  Loader<kPairs> loader(product, product.bytes + matrix * product.stack.byte_stride, strip_column,
                        planes.limbs + (first_step * groups + group) * kPairs * kWarp,
                        uint64_t{groups} * kPairs * kWarp, first_step * kStepRows, rows);
#pragma unroll
  for (uint32_t s = 0; s + 1 < Tiles::kStages; ++s) loader.start_next(stages[s]);

  uint32_t sums[Tiles::kWarpPairs][kWarpChunks][4] = {};
  uint32_t now = 0;
  uint32_t spent = Tiles::kStages - 1;
#pragma unroll 1
  for (uint32_t row = 0; row < rows; row += kStepRows) {
    await_copies<Tiles::kStages - 2>();
    __syncthreads();  // this step has arrived, and every warp has left the one before
    loader.start_next(stages[spent]);
    auto& stage = stages[now];
    spent = now;
    now = now + 1 == Tiles::kStages ? 0 : now + 1;
    if (!busy) continue;

    uint32_t bytes[kWarpChunks][4];
#pragma unroll
    for (uint32_t c = 0; c < kWarpChunks; ++c) {
      uint32_t twos[4];
      load_transposed(twos, stage.at(lane, first_chunk + c));
#pragma unroll
      for (uint32_t i = 0; i < 4; ++i) {
        bytes[c][i] =
            __byte_perm(twos[i / 2 * 2], twos[i / 2 * 2 + 1], i % 2 == 0 ? 0x6420 : 0x7531);
      }
    }
#pragma unroll
    for (uint32_t p = 0; p < Tiles::kWarpPairs; ++p) {
      const uint2 both = stage.limbs[first_pair + p][lane];
      const uint32_t limbs[2] = {both.x, both.y};
#pragma unroll
      for (uint32_t c = 0; c < kWarpChunks; ++c) mma_u8_16x8x32(sums[p][c], bytes[c], limbs);
    }
  }
  if (!busy) return;

  uint32_t* const out = product.sums + matrix * product.stack.sum_stride;
#pragma unroll
  for (uint32_t p = 0; p < Tiles::kWarpPairs; ++p) {
    const uint64_t vector = first_vector + 2 * p + lane % 4 / 2;
#pragma unroll
    for (uint32_t c = 0; c < kWarpChunks; ++c) {
      const uint32_t sum = join_limbs(sums[p][c]);
      const uint64_t mine = column + 16 * c + lane / 4 * 2 + lane % 2;
      if (vector < planes.vectors && mine < product.columns) {
        atomicAdd(out + vector * product.sum_stride + mine, sum);
      }
    }
  }
}

template <uint32_t kPairs>
void launch_product(Device& device, const LimbProduct& product, uint64_t blocks) {
  using Tiles = Tiling<kPairs>;
  const LimbPlanes& planes = product.planes;
  const uint64_t strips = ceil_div(product.columns, Tiles::kColumns);
  const uint64_t across = planes.groups() * strips * product.stack.count;
  const uint64_t even = ceil_div(planes.steps(), ceil_div(blocks, across));
  const uint64_t steps = even < kFewestSteps ? kFewestSteps : even > kMostSteps ? kMostSteps : even;
  launch(device, "byte_product", multiply<kPairs>,
         {across, kThreads, Tiles::kStages * sizeof(typename Tiles::Stage),
          ceil_div(planes.steps(), steps)},
         product, planes.groups(), strips, steps);
}

}  // namespace

void split_limbs(Device& device, const uint32_t* factors, uint64_t stride,
                 const LimbPlanes& planes) {
  launch(device, "split_limbs", split, {ceil_div(planes.size(), kThreads), kThreads}, factors,
         stride, planes, planes.groups() * planes.pairs_at_once());
}

void multiply_limbs(Device& device, const LimbProduct& product, uint64_t blocks) {
  constexpr decltype(&launch_product<1>) kInstances[] = {launch_product<1>,  launch_product<2>,
                                                         launch_product<4>,  launch_product<8>,
                                                         launch_product<16>, launch_product<32>};
  kInstances[__builtin_ctzll(product.planes.pairs_at_once())](device, product, blocks);
}

}  // namespace octopir::kernels::cuda
