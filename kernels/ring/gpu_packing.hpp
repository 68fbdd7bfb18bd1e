// inspire's packing of d words into a ring ciphertext, for many rings in each launch. The scheme's
// code for processors, `prepare` and `Packer`, is the reference, so the self-check is the scheme's.
#pragma once

#include "kernels/ring/gpu_kernels.hpp"

namespace octopir::kernels::cuda {

inline constexpr std::uint32_t kPackingDigits = 3;
inline constexpr std::uint32_t kPackingEntryOffset = 1U << 15;

struct Packing {
  WideRing ring;
  std::uint32_t turn;          ///< the power of the first switch; the second's is -1
  std::uint32_t base;          ///< of the digits
  std::uint32_t lowest_place;  ///< of the first digit
  std::uint32_t mask_bits;     ///< of a reply's word
  std::uint64_t rings;

  // A ring's table is its matrix of 16-bit entries, the second switch's digits, and the mask.
  constexpr std::uint64_t square() const { return std::uint64_t{ring.d()} * ring.d(); }
  constexpr std::uint64_t matrix_bytes() const { return 2 * kPackingDigits * square(); }
  constexpr std::uint64_t table_bytes() const {
    return matrix_bytes() + 4 * (kPackingDigits + 1) * ring.d();
  }
};

struct Preparation {
  std::uint32_t* hint;         ///< d spectra for each ring, which are used up
  const std::uint32_t* masks;  ///< a spectrum for each digit of each switch
  std::uint32_t* squares;      ///< zeros to work in: d spectra for each digit of each ring
  std::uint8_t* tables;
  std::uint32_t* entry_bits;  ///< gains every entry's bits, to show any beyond 16
};

OCTOPIR_CU void prepare_tables(Device& device, const Packing& packing, const Preparation& work);

/// Vectors are query after query, and piece after piece.
struct PackingKeys {
  std::uint32_t* words;      ///< [vector][switch][digit][d]
  std::uint32_t* turn_sums;  ///< zeros, one for each vector
  std::uint64_t vectors;
  std::uint64_t pieces;
};

/// Turns the second switch's words into spectra, and adds up the first's.
OCTOPIR_CU void open_keys(Device& device, const Packing& packing, const PackingKeys& keys);

struct PackingSums {
  const std::uint8_t* tables;
  const std::uint32_t* products;  ///< [ring][vector][2d]: the first switch's words times the matrix
  std::uint32_t* words;  ///< [query][ring][piece][d]: the scan's sums, and then the replies
  std::uint64_t query_stride;
};

OCTOPIR_CU void finish_packing(Device& device, const Packing& packing, const PackingKeys& keys,
                               const PackingSums& sums);

}  // namespace octopir::kernels::cuda
