// What the blocking loops of the word product hand to a variant.
#pragma once

#include "kernels/word_product/word_product.hpp"

namespace octopir::kernels::word_product {

inline constexpr u64 kTileRows = 6;
inline constexpr u64 kMaxTileMatrices = 12;
inline constexpr u64 kPanelAlignment = 64;

/// A few rows of output, all of their columns, and a few of the matrices.
struct Tile {
  const u8* slices[kMaxTileMatrices][kTileRows];  ///< whole slices, also for the rows past `rows`
  u64 matrices;
  u64 rows;
  u64 columns;
  const u8* panels;  ///< the first matrix's, in the first strip
  u64 strip_bytes;   ///< from there to its panel in the next strip
  u8* out;
};

extern const Variant kIfma;
extern const Variant kAvx512f;
extern const Variant kAvx2;
extern const Variant kPortable;

/// Each does `count` double-precision multiply-adds in registers, as fast as its instructions can.
double spin_fma_avx512f(u64 count);
double spin_fma_avx2(u64 count);
double spin_fma_portable(u64 count);

}  // namespace octopir::kernels::word_product
