// The word product in double precision, for the instructions that the including file may use.
//
// An entry is split into 24-bit halves. A word times a half is below 2^40, so a tile's sums are
// exact, and are reduced once.
#pragma once

#include "kernels/word_product/lanes.hpp"

namespace octopir::kernels::word_product {
namespace {

using Doubles [[gnu::vector_size(8 * kLanes), gnu::may_alias]] = double;

/// Two sums for each vector of each row fill three quarters of the registers.
inline constexpr u64 kStripVectors = kLanes == 8 ? 2 : 1;
inline constexpr u64 kTileMatrices = 6;
static_assert(kTileMatrices * kSliceWords < (u64{1} << (52 - 40)));

struct Panel {
  Doubles low[kSliceWords][kStripVectors];
  Doubles high[kSliceWords][kStripVectors];
};

// Adding 2^52 to an integer below it leaves that integer in the low bits of the double.
inline constexpr double kShift = 0x1p52;
inline constexpr u64 kShiftBits = 0x433ULL << 52;
inline Doubles to_doubles(Lanes x) { return Doubles(x | kShiftBits) - kShift; }
inline Lanes to_integers(Doubles x) { return Lanes(x + kShift) ^ kShiftBits; }

inline void make_panel(const u8* residues, u64 row_bytes, u8* bytes) {
  Panel& panel = *reinterpret_cast<Panel*>(bytes);
  for (u64 k = 0; k < kSliceWords; ++k) {
    for (u64 v = 0; v < kStripVectors; ++v) {
      const Lanes entries = load_residues(residues + k * row_bytes + v * kPackedBytes);
      panel.low[k][v] = to_doubles(entries & 0xffffff);
      panel.high[k][v] = to_doubles(entries >> 24);
    }
  }
}

/// A number below 2^53 that is congruent to low + 2^24 high.
inline Lanes joined(Doubles low, Doubles high) {
  const Lanes top = to_integers(high) >> 23;
  return to_integers(low) + ((to_integers(high) & 0x7fffff) << 24) + (kPrime - top - (top << 2));
}

using TileWords = double[kTileMatrices][kTileRows][kSliceWords];

inline void multiply_strip(const Tile& tile, const TileWords& words, u64 strip) {
  const auto* panels = reinterpret_cast<const Panel*>(tile.panels + strip * tile.strip_bytes);
  Doubles low[kTileRows][kStripVectors]{};
  Doubles high[kTileRows][kStripVectors]{};
  for (u64 m = 0; m < tile.matrices; ++m) {
    prefetch_next_tile(tile, m, strip);
    for (u64 k = 0; k < kSliceWords; ++k) {
#pragma GCC unroll 6
      for (u64 r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 2
        for (u64 v = 0; v < kStripVectors; ++v) {
          low[r][v] += words[m][r][k] * panels[m].low[k][v];
          high[r][v] += words[m][r][k] * panels[m].high[k][v];
        }
      }
    }
  }
#pragma GCC unroll 6
  for (u64 r = 0; r < kTileRows; ++r) {
    if (r >= tile.rows) break;
    u8* out = tile.out + r * tile.columns * kResidueBytes + strip * kStripVectors * kPackedBytes;
#pragma GCC unroll 2
    for (u64 v = 0; v < kStripVectors; ++v) {
      accumulate(joined(low[r][v], high[r][v]), out + v * kPackedBytes);
    }
  }
}

inline void multiply_tile(const Tile& tile) {
  alignas(64) TileWords words;
  for (u64 m = 0; m < tile.matrices; ++m) {
    for (u64 r = 0; r < kTileRows; ++r) {
      std::uint16_t slice[kSliceWords];
      std::memcpy(slice, tile.slices[m][r], kSliceBytes);
      for (u64 k = 0; k < kSliceWords; ++k) words[m][r][k] = slice[k];
    }
  }
  for (u64 strip = 0; strip < tile.columns / (kStripVectors * kLanes); ++strip) {
    multiply_strip(tile, words, strip);
  }
}

constexpr Variant doubles_variant(const char* name, Feature needs) {
  return {.name = name,
          .needs = needs,
          .strip_columns = kStripVectors * kLanes,
          .panel_bytes = sizeof(Panel),
          .tile_matrices = kTileMatrices,
          .make_panel = make_panel,
          .multiply_add = multiply_tile,
          .add = add_residues};
}

/// Twelve independent chains cover the latency of two units. Each converges, to 2 * `addend`.
inline double spin_fma(u64 count) {
  constexpr u64 kChains = 12;
  const volatile double unknown = 0.5;
  const double factor = unknown;
  const double addend = unknown;
  Doubles chains[kChains]{};
  for (u64 c = 0; c < kChains; ++c) chains[c] += static_cast<double>(c) * addend;
  for (u64 i = 0; i < count / (kChains * kLanes); ++i) {
#pragma GCC unroll 12
    for (Doubles& chain : chains) chain = chain * factor + addend;
  }
  Doubles all{};
  for (const Doubles& chain : chains) all += chain;
  double total = 0;
  for (u64 lane = 0; lane < kLanes; ++lane) total += all[lane];
  return total;
}

}  // namespace
}  // namespace octopir::kernels::word_product
