// Vectors of 32-bit factors times a matrix of bytes, modulo 2^32: the scan of the lattice schemes.
//
//   sums[q][c] += the sum over r of factors[q][r] x byte (r, c)
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/runtime/isa.hpp"

namespace octopir::kernels {

/// Unsigned bytes, row after row, at any alignment.
struct ByteMatrix {
  const std::uint8_t* bytes = nullptr;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::uint64_t stride = columns;  ///< from one row to the next
};

/// `count` vectors with a factor for each row, and as many with a sum for each column.
struct ProductVectors {
  const std::uint32_t* factors = nullptr;
  std::uint64_t factor_stride = 0;  ///< from one vector to the next
  std::uint32_t* sums = nullptr;
  std::uint64_t sum_stride = 0;
  std::uint64_t count = 0;
};

struct ByteProductVariant {
  /// On one thread. `scratch` has byte_product_scratch_words, and starts on a cache line.
  using Kernel = void (*)(const ByteMatrix&, const ProductVectors&, std::uint32_t* scratch);

  std::string_view name;
  Feature needs = Feature::none;

  /// From this many vectors on, it pays to lay the bytes out for the multiplier once, in a cache.
  std::uint64_t packed_from = 0;
  Kernel direct = nullptr;
  Kernel packed = nullptr;

  /// About `count` products of a byte and a factor that never leave the registers: the bound of a
  /// batch.
  std::uint32_t (*spin)(std::uint64_t count) = nullptr;
};

constexpr std::uint64_t byte_product_scratch_words(std::uint64_t vectors) {
  return 65536 + 128 * vectors;
}

/// From the fastest to the portable one.
std::span<const ByteProductVariant> byte_product_variants();

inline const ByteProductVariant& byte_product_variant() { return best_of(byte_product_variants()); }

/// On all OpenMP threads.
void byte_product(const ByteMatrix& matrix, const ProductVectors& vectors,
                  const ByteProductVariant& variant = byte_product_variant());

void byte_product_ref(const ByteMatrix& matrix, const ProductVectors& vectors);

}  // namespace octopir::kernels
