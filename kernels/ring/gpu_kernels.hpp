// What simplepir and inspire compute modulo x^d + 1 and a prime of 31 or 32 bits, for d from 256 to
// 2048. Spectra are those of kernels/ntt/ntt.hpp, and all pointers are to the device's memory.
//
// A "word" is a residue r scaled to 32 bits: the nearest integer to 2^32 r / prime.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"

namespace octopir::kernels::cuda {

/// Constant multipliers are in Montgomery's form: times 2^32.
struct WideRing {
  std::uint32_t prime;
  std::uint32_t reciprocal;  ///< 1 / prime modulo 2^32
  std::uint32_t radix;       ///< the multiplier for 2^32
  std::uint32_t one_over_d;  ///< a multiplier too
  std::uint32_t bits;        ///< of d
  std::uint32_t* twiddles;   ///< d for the way forward, and d for the way back

  constexpr std::uint32_t d() const { return 1U << bits; }
};

/// From the multipliers for the transform's root and for its inverse.
OCTOPIR_CU void fill_twiddles(Device& device, const WideRing& ring, std::uint32_t root,
                              std::uint32_t inverse_root);

/// Reads each column as polynomials of d rows each, after `lead` < d rows of zeros. Its sum gains
/// the t-th of them times the t-th of `factors`.
struct ColumnProduct {
  const std::uint8_t* bytes;  ///< aligned to 4
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t pitch;  ///< a multiple of 4
  std::uint64_t lead;
  const std::uint32_t* factors;  ///< spectra
  std::uint32_t* sums;           ///< a spectrum for each column
};

OCTOPIR_CU void multiply_columns(Device& device, const WideRing& ring,
                                 const ColumnProduct& product);

/// Rounds each word to its upper 16 bits.
OCTOPIR_CU void round_words(Device& device, const std::uint32_t* words, std::uint64_t count,
                            std::uint16_t* out);

/// The same for the coefficients of `count` spectra, as words.
OCTOPIR_CU void round_coefficients(Device& device, const WideRing& ring,
                                   const std::uint32_t* spectra, std::uint64_t count,
                                   std::uint16_t* out);

}  // namespace octopir::kernels::cuda
