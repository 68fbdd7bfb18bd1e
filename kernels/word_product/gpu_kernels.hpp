// The kernels behind cuda::WordProduct. The tensor cores multiply bytes, so a slice counts as 96
// bytes and not 48 words, and a matrix gets a row for each: a word's, then 256 times that. Each
// entry is six bytes, which are summed apart and meet only in the one reduction at the end.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"
#include "kernels/runtime/cuda/rounding.hpp"

namespace octopir::kernels::cuda {

inline constexpr std::uint64_t kWordProductColumns = 96;

/// Of one matrix, in the order in which a warp's lanes load it.
inline constexpr std::uint64_t kFragmentBytes = 96 * kWordProductColumns * 6;

/// A sum takes 96 products of bytes from each matrix, and must stay below 2^31.
inline constexpr std::uint64_t kMostWordMatrices = (std::uint64_t{1} << 31) / (96 * 255 * 255);

/// As word_product::multiply_add, with all arrays on the device.
struct WordWindow {
  const std::uint8_t* fragments;
  std::uint64_t matrices;
  const std::uint8_t* bytes;  ///< for a ByteWindow
  std::uint64_t size;         ///< at least 1
  std::uint64_t offset;
  std::uint64_t item_bytes;
  std::uint8_t* out;  ///< aligned to 4
};

OCTOPIR_CU void make_fragments(Device& device, const std::uint8_t* residues, std::uint64_t matrices,
                               std::uint8_t* fragments);

OCTOPIR_CU void multiply_words(Device& device, const WordWindow& window);

/// into[i] += from[i] modulo the prime, for an even count. Both are aligned to 4.
OCTOPIR_CU void add_residues(Device& device, const std::uint8_t* from, std::uint8_t* into,
                             std::uint64_t count);

}  // namespace octopir::kernels::cuda
