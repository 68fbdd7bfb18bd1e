// Arithmetic modulo a prime below 2^30, so that a word holds four times the prime.
#pragma once

#include "kernels/cyclotomic/gpu_kernels.hpp"
#include "kernels/runtime/cuda/kernel.cuh"

namespace octopir::kernels::cuda {

/// From below 2 x bound to below bound.
__device__ inline uint32_t folded(uint32_t a, uint32_t bound) { return min(a, a - bound); }

/// Any word times a constant: below twice the prime.
__device__ inline uint32_t times(uint32_t a, Multiplier by, uint32_t prime) {
  return a * by.value - __umulhi(a, by.companion) * prime;
}

__device__ inline uint32_t residue_of(uint64_t a, const RingPrime& prime) {
  const uint32_t p = prime.value;
  return folded(folded(times(a >> 32, prime.radix, p) + times(a, prime.one, p), 2 * p), p);
}

/// `count` <= 16 bits of one piece of an entry, from its bit `first` on.
__device__ inline uint32_t bits_of(const Pieces& pieces, uint64_t entry, uint64_t piece,
                                   uint32_t first, uint32_t count) {
  const uint64_t bit = (pieces.first_piece + piece) * pieces.piece_bits + first;
  const uint8_t* bytes = pieces.bytes + entry * pieces.pitch;
  uint32_t word = 0;
  for (uint32_t i = 0; 8 * i < bit % 8 + count && bit / 8 + i < pieces.entry_bytes; ++i)
    word |= uint32_t{__ldg(bytes + bit / 8 + i)} << 8 * i;
  return word >> bit % 8 & ((1U << count) - 1);
}

}  // namespace octopir::kernels::cuda
