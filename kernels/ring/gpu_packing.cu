// What is left of packing once the first switch's words have multiplied the matrices.
#include "kernels/ring/gpu_packing.hpp"
#include "kernels/ring/transform.cuh"

namespace octopir::kernels::cuda {
namespace {

/// A block for each vector.
__global__ void __launch_bounds__(kMostRingThreads) open(Packing packing, PackingKeys keys) {
  const Arithmetic ring(packing.ring);
  const uint32_t size = kPackingDigits * ring.d();
  uint32_t* const words = dynamic_shared<uint32_t>();
  const uint32_t* const turn = keys.words + uint64_t{blockIdx.x} * 2 * size;
  uint32_t* const flip = keys.words + uint64_t{blockIdx.x} * 2 * size + size;
  uint32_t sum = 0;
  together(size, [&](uint32_t i) {
    sum += turn[i];
    words[i] = ring.unscaled(flip[i]);
  });
  atomicAdd(keys.turn_sums + blockIdx.x, sum);
  ring.forward(words, kPackingDigits);

  // As multipliers, and with the division that the way back leaves out.
  const uint32_t factor = ring.times(ring.one_over_d, ring.radix);
  together(size, [&](uint32_t i) { flip[i] = ring.times(words[i], factor); });
}

/// Blocks are [ring][vector].
__global__ void __launch_bounds__(kMostRingThreads)
    finish(Packing packing, PackingKeys keys, PackingSums sums) {
  const Arithmetic ring(packing.ring);
  const uint32_t d = ring.d();
  const uint64_t vector = blockIdx.x % keys.vectors;
  const uint64_t r = blockIdx.x / keys.vectors;
  const uint32_t* const flip = keys.words + (2 * vector + 1) * kPackingDigits * d;
  const auto* const tail = reinterpret_cast<const uint32_t*>(
      sums.tables + r * packing.table_bytes() + packing.matrix_bytes());
  uint32_t* const flipped = dynamic_shared<uint32_t>();
  together(d, [&](uint32_t i) {
    uint32_t sum = 0;
    for (uint32_t j = 0; j < kPackingDigits; ++j)
      sum = ring.add(sum, ring.times(tail[j * d + i], flip[j * d + i]));
    flipped[i] = sum;
  });
  ring.backward(flipped);

  const auto* const halves =
      reinterpret_cast<const uint2*>(sums.products) + uint64_t{blockIdx.x} * d;
  uint32_t* const words = sums.words + vector / keys.pieces * sums.query_stride +
                          (r * keys.pieces + vector % keys.pieces) * d;
  const uint32_t offset = kPackingEntryOffset * keys.turn_sums[vector];
  together(d, [&](uint32_t i) {
    const uint2 half = halves[i];
    const uint32_t body = words[i] + half.x + (half.y << 8) - offset + ring.scaled(flipped[i]);
    words[i] = tail[kPackingDigits * d + i] |
               (body + (1U << (packing.mask_bits - 1))) >> packing.mask_bits;
  });
}

}  // namespace

void open_keys(Device& device, const Packing& packing, const PackingKeys& keys) {
  launch(device, "open_keys", open, ring_grid(packing.ring, keys.vectors, kPackingDigits), packing,
         keys);
}

void finish_packing(Device& device, const Packing& packing, const PackingKeys& keys,
                    const PackingSums& sums) {
  launch(device, "finish_packing", finish, ring_grid(packing.ring, packing.rings * keys.vectors, 1),
         packing, keys, sums);
}

}  // namespace octopir::kernels::cuda
