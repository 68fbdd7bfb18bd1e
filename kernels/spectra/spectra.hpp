// Vectors of spectra times a matrix of spectra, point by point: the scan of xpir.
//
//   sums[q][c][k] += the sum over r of factors[q][r][k] x matrix[r][c][k], modulo kSpectrumPrime
//
// Sums are below the prime, on the way in and on the way out. The other words may be anything.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/runtime/isa.hpp"

namespace octopir::kernels {

inline constexpr std::uint64_t kSpectrumWords = 2048;
inline constexpr std::uint64_t kSpectrumBytes = 4 * kSpectrumWords;

/// 2^32 is kSpectrumFold modulo the prime, so a small product takes the place of a division.
inline constexpr std::uint32_t kSpectrumPrime = 4294955009;
inline constexpr std::uint32_t kSpectrumFold = 0U - kSpectrumPrime;

/// Spectra of little-endian words, row after row, at any alignment.
struct SpectrumMatrix {
  const std::uint8_t* bytes = nullptr;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::uint64_t stride = columns * kSpectrumBytes;  ///< from one row to the next
};

/// A spectrum for each row, and one for each column.
struct SpectrumVector {
  const std::uint32_t* factors = nullptr;
  std::uint32_t* sums = nullptr;
};

struct SpectrumVariant {
  /// The rows that one call takes. Each is a stream that the processor must follow.
  static constexpr std::uint64_t kMostRows = 8;

  std::string_view name;
  Feature needs = Feature::none;

  /// On one thread.
  void (*multiply_add)(const SpectrumMatrix&, const SpectrumVector&) = nullptr;
};

/// From the fastest to the portable one.
std::span<const SpectrumVariant> spectrum_variants();

inline const SpectrumVariant& spectrum_variant() { return best_of(spectrum_variants()); }

/// On all OpenMP threads, which share out the columns.
void spectrum_product(const SpectrumMatrix& matrix, std::span<const SpectrumVector> vectors,
                      const SpectrumVariant& variant = spectrum_variant());

void spectrum_product_ref(const SpectrumMatrix& matrix, const SpectrumVector& vector);

}  // namespace octopir::kernels
