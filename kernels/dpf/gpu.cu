#include "kernels/dpf/gpu_kernels.hpp"
#include "kernels/runtime/cuda/kernel.cuh"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kThreads = 256;

/// A thread walks down from the root alone, and then makes all of a subtree of this height. At
/// depth 17 that is 4.5 hashes a leaf, where 3 are the least.
constexpr uint32_t kSubtreeLevels = 3;

/// In shared memory. Each lane has a copy of the table in a bank of its own, so look-ups never
/// conflict.
struct Tree {
  uint32_t table[256][kWarp];
  uint4 round_keys[11];
  uint4 root;
  uint4 corrections[2 * kMostDpfDepth + 1];

  /// What the byte in `row` of a column adds to the column that it is shifted to.
  __device__ uint32_t term(uint32_t column, uint32_t row, bool last) const {
    const uint32_t mixed = table[column >> 8 * row & 0xFF][threadIdx.x % kWarp];
    return last ? (mixed >> 8 & 0xFF) << 8 * row : __funnelshift_r(mixed, mixed, 32 - 8 * row);
  }

  __device__ uint4 round(uint4 s, uint4 key, bool last) const {
    const auto column = [&](uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
      return term(a, 0, last) ^ term(b, 1, last) ^ term(c, 2, last) ^ term(d, 3, last);
    };
    return {key.x ^ column(s.x, s.y, s.z, s.w), key.y ^ column(s.y, s.z, s.w, s.x),
            key.z ^ column(s.z, s.w, s.x, s.y), key.w ^ column(s.w, s.x, s.y, s.z)};
  }

  __device__ uint4 child(uint4 parent, uint32_t level, uint32_t side) const {
    const uint4 input{(parent.x & ~1U) | side, parent.y, parent.z, parent.w};
    uint4 state = input ^ round_keys[0];
#pragma unroll 1
    for (uint32_t r = 1; r < 10; ++r) state = round(state, round_keys[r], false);
    state = round(state, round_keys[10], true) ^ input;
    return (parent.x & 1) != 0 ? state ^ corrections[2 * level + side] : state;
  }
};

__device__ uint4 node_at(const uint8_t* bytes) {
  const auto word = [&](uint32_t i) {
    return bytes[i] | bytes[i + 1] << 8 | bytes[i + 2] << 16 | uint32_t{bytes[i + 3]} << 24;
  };
  return {word(0), word(4), word(8), word(12)};
}

/// Writes the wanted leaves below node `index` of `level`, which is at most kLevels above them.
template <uint32_t kLevels>
__device__ void descend(const Tree& tree, const DpfExpansion& work, uint4* leaves, uint4 node,
                        uint32_t level, uint64_t index) {
  if constexpr (kLevels > 0) {
    const uint32_t sides = level < work.depth ? 2 : 1;
#pragma unroll 1
    for (uint32_t side = 0; side < sides; ++side) {
      descend<kLevels - 1>(tree, work, leaves, sides == 2 ? tree.child(node, level, side) : node,
                           level + sides - 1, sides * index + side);
    }
  } else if (index - work.first < work.count) {
    leaves[index - work.first] = tree.child(node, level, 0);
  }
}

/// Blocks are [key][run of subtrees].
__global__ void __launch_bounds__(kThreads)
    expand(const __grid_constant__ DpfCipher cipher, DpfExpansion work, uint32_t blocks_each) {
  __shared__ Tree tree;
  const uint64_t key = blockIdx.x / blocks_each;
  const uint8_t* packed = work.keys + key * packed_key_bytes(work.depth);
  const uint32_t t = threadIdx.x;
  for (uint32_t i = t / kWarp; i < 256; i += kThreads / kWarp)
    tree.table[i][t % kWarp] = cipher.table[i];
  if (t < 11) {
    const uint32_t* words = cipher.round_keys + 4 * t;
    tree.round_keys[t] = {words[0], words[1], words[2], words[3]};
  }
  if (t == 0) tree.root = node_at(packed);
  if (t <= 2 * work.depth) {
    const uint8_t* level = packed + 16 + 17 * (t / 2);
    uint4 correction = node_at(level);
    if (t % 2 == 1) correction.x = (correction.x & ~1U) | level[16];
    tree.corrections[t] = correction;
  }
  __syncthreads();

  const uint32_t below = min(static_cast<uint32_t>(work.depth), kSubtreeLevels);
  const uint32_t above = work.depth - below;
  const uint64_t subtree =
      (work.first >> below) + uint64_t{blockIdx.x % blocks_each} * kThreads + t;
  if (subtree << below >= work.first + work.count) return;
  uint4 node = tree.root;
  for (uint32_t level = 0; level < above; ++level) {
    node = tree.child(node, level, subtree >> (above - 1 - level) & 1);
  }
  descend<kSubtreeLevels>(tree, work, reinterpret_cast<uint4*>(work.leaves) + key * work.count,
                          node, above, subtree);
}

}  // namespace

void expand_leaves(Device& device, const DpfCipher& cipher, const DpfExpansion& work) {
  if (work.count == 0) return;
  const uint64_t last = (work.first + work.count - 1) >> kSubtreeLevels;
  const uint64_t blocks_each = (last - (work.first >> kSubtreeLevels)) / kThreads + 1;
  launch(device, "expand_leaves", expand, {work.key_count * blocks_each, kThreads}, cipher, work,
         blocks_each);
}

}  // namespace octopir::kernels::cuda
