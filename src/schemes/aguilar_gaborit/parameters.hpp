// The paper's parameters (appendix A.1), and the sizes and limits that follow from them.
#pragma once

#include "base/bytes.hpp"
#include "kernels/word_product/word_product.hpp"

namespace octopir::aguilar_gaborit {

namespace product = kernels::word_product;
using product::kPrime;  // p
using product::kResidueBytes;
using product::kSliceBytes;  // a row of A_i

inline constexpr u64 kN = product::kSliceWords;
inline constexpr u64 kWordBits = 16;             // l0
inline constexpr u64 kHardNoise = u64{1} << 30;  // q
inline constexpr u64 kMaxWord = (u64{1} << kWordBits) - 1;

inline constexpr u64 kRowBytes = 2 * kN * kResidueBytes;  ///< of a query matrix or a reply
inline constexpr u64 kHalfRowBytes = kN * kResidueBytes;
inline constexpr u64 kMatrixBytes =
    kN * kRowBytes;  ///< of a query matrix, N x 2N, or a key, 2N x N

/// The most items that one query can choose from, whatever they hold. An extracted entry is q times
/// the wanted word plus n N - 1 other words with signs, and rounding needs those below q / 2.
inline constexpr u64 kMaxSide = ((kHardNoise / 2 - 1) / kMaxWord + 1) / kN;
static_assert(kMaxSide == 170 && (kHardNoise << kWordBits) <= kPrime);

inline u64 load_residue(ByteView packed, u64 index) {
  u32 low = 0;
  std::uint16_t high = 0;
  std::memcpy(&low, &packed[index * kResidueBytes], sizeof low);
  std::memcpy(&high, &packed[index * kResidueBytes + sizeof low], sizeof high);
  return u64{high} << 32 | low;
}

inline void store_residue(u64 residue, ByteSpan packed, u64 index) {
  std::memcpy(&packed[index * kResidueBytes], &residue, kResidueBytes);
}

}  // namespace octopir::aguilar_gaborit
