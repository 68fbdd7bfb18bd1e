// Residues in the widest vectors that the including file is compiled for.
#pragma once

#include <cstring>

#ifdef __AVX512BW__
#include <immintrin.h>
#endif

#include "kernels/word_product/tile.hpp"

namespace octopir::kernels::word_product {
namespace {

#if defined(__AVX512BW__)
inline constexpr u64 kLanes = 8;
#elif defined(__AVX2__)
inline constexpr u64 kLanes = 4;
#else
inline constexpr u64 kLanes = 2;
#endif

using Lanes [[gnu::vector_size(8 * kLanes), gnu::may_alias]] = u64;
inline constexpr u64 kPackedBytes = kLanes * kResidueBytes;

#ifdef __AVX512BW__
using Words [[gnu::vector_size(64)]] = std::uint16_t;
inline constexpr __mmask32 kPackedWords = 0x00ffffff;

inline Lanes load_residues(const u8* from) {
  constexpr Words spread{0,  1,  2,  0, 3,  4,  5,  0, 6,  7,  8,  0, 9,  10, 11, 0,
                         12, 13, 14, 0, 15, 16, 17, 0, 18, 19, 20, 0, 21, 22, 23, 0};
  const __m512i packed = _mm512_maskz_loadu_epi16(kPackedWords, from);
  return Lanes(_mm512_maskz_permutexvar_epi16(0x77777777, __m512i(spread), packed));
}

inline void store_residues(Lanes residues, u8* to) {
  constexpr Words gather{0,  1,  2,  4,  5,  6,  8,  9,  10, 12, 13, 14,
                         16, 17, 18, 20, 21, 22, 24, 25, 26, 28, 29, 30};
  const __m512i packed = _mm512_permutexvar_epi16(__m512i(gather), __m512i(residues));
  std::memcpy(to, &packed, kPackedBytes);
}
#else
inline Lanes load_residues(const u8* from) {
  Lanes residues{};
  for (u64 lane = 0; lane < kLanes; ++lane) {
    std::uint32_t low = 0;
    std::uint16_t high = 0;
    std::memcpy(&low, from + lane * kResidueBytes, sizeof low);
    std::memcpy(&high, from + lane * kResidueBytes + sizeof low, sizeof high);
    residues[lane] = u64{high} << 32 | low;
  }
  return residues;
}

inline void store_residues(Lanes residues, u8* to) {
  for (u64 lane = 0; lane < kLanes; ++lane) {
    const u64 residue = residues[lane];
    std::memcpy(to + lane * kResidueBytes, &residue, kResidueBytes);
  }
}
#endif

/// As 2^47 = -5, the low 47 bits less five times the rest lie between -kPrime and kPrime.
inline Lanes reduced(Lanes x) {
  const Lanes top = x >> 47;
  const Lanes folded = (x & ((u64{1} << 47) - 1)) - top - (top << 2);
  return folded + (-(folded >> 63) & kPrime);
}

/// Adds `x`, which is below 2^63, to the residues at `to`.
inline void accumulate(Lanes x, u8* to) { store_residues(reduced(x + load_residues(to)), to); }

inline void add_residues(const u8* from, u8* into, u64 count) {
  for (u64 at = 0; at < count * kResidueBytes; at += kPackedBytes) {
    accumulate(load_residues(from + at), into + at);
  }
}

/// Asks for what the next tile is likely to read. Called for each matrix of each strip, it takes
/// one line at a time, so that the misses are spread thinly over the arithmetic.
inline void prefetch_next_tile(const Tile& tile, u64 matrix, u64 strip) {
  const u8* line = tile.slices[matrix][0] + (kTileRows + strip % kTileRows) * kSliceBytes;
  __builtin_prefetch(line, 0, 2);
  __builtin_prefetch(line + 64, 0, 2);
}

}  // namespace
}  // namespace octopir::kernels::word_product
