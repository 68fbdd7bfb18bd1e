// The word product by 52-bit multiplications and Winograd's inner product.
//
// A word times an entry takes two instructions, for the low and the high half, just as it takes
// two in double precision. But the multiplier has room for two 48-bit factors, which
//
//   a0 b0 + a1 b1 = (a0 + b1)(a1 + b0) - a0 a1 - b0 b1
//
// puts to use: a0 a1 belongs to the row and b0 b1 to the column, so half of the multiplications
// turn into additions, which run on other units.
#include "kernels/word_product/lanes.hpp"

namespace octopir::kernels::word_product {
namespace {

constexpr u64 kPairs = kSliceWords / 2;
constexpr u64 kStripVectors = 2;

/// A sum of products of factors below 2^48, as low + 2^52 high.
struct Wide {
  Lanes low{};
  Lanes high{};

  void add_product(Lanes x, Lanes y) {
    low = Lanes(_mm512_madd52lo_epu64(__m512i(low), __m512i(x), __m512i(y)));
    high = Lanes(_mm512_madd52hi_epu64(__m512i(high), __m512i(x), __m512i(y)));
  }

  /// A congruent number between 2^60 and 2^63, by 2^52 = -160. With at most 2^9 products, low is
  /// below 2^61, and 160 high below 1.25 * 2^60.
  Lanes narrowed() const { return low + (kPrime << 15) - (high << 7) - (high << 5); }
};
static_assert(kMaxTileMatrices * kPairs <= 512);

struct Panel {
  Lanes entries[kSliceWords][kStripVectors];
  Lanes column_terms[kStripVectors];  ///< the sums of b0 b1, reduced
};

void make_panel(const u8* residues, u64 row_bytes, u8* bytes) {
  Panel& panel = *reinterpret_cast<Panel*>(bytes);
  for (u64 v = 0; v < kStripVectors; ++v) {
    for (u64 k = 0; k < kSliceWords; ++k) {
      panel.entries[k][v] = load_residues(residues + k * row_bytes + v * kPackedBytes);
    }
    Wide terms;
    for (u64 k = 0; k < kSliceWords; k += 2) {
      terms.add_product(panel.entries[k][v], panel.entries[k + 1][v]);
    }
    panel.column_terms[v] = reduced(terms.narrowed());
  }
}

struct TileWords {
  alignas(64) u64 even[kMaxTileMatrices][kTileRows][kPairs];
  alignas(64) u64 odd[kMaxTileMatrices][kTileRows][kPairs];
  u64 row_terms[kTileRows];  ///< the sums of a0 a1
};

void widen(const Tile& tile, TileWords& words) {
  using Pairs [[gnu::vector_size(4 * kLanes)]] = std::uint32_t;
  for (u64 r = 0; r < kTileRows; ++r) {
    Wide terms;
    for (u64 m = 0; m < tile.matrices; ++m) {
      for (u64 j = 0; j < kPairs; j += kLanes) {
        Pairs narrow;
        std::memcpy(&narrow, tile.slices[m][r] + 4 * j, sizeof narrow);
        const auto pairs = Lanes(_mm512_maskz_cvtepu32_epi64(0xff, __m256i(narrow)));
        const Lanes even = pairs & 0xffff;
        const Lanes odd = pairs >> 16;
        std::memcpy(&words.even[m][r][j], &even, sizeof even);
        std::memcpy(&words.odd[m][r][j], &odd, sizeof odd);
        terms.add_product(even, odd);
      }
    }
    words.row_terms[r] = 0;
    for (u64 lane = 0; lane < kLanes; ++lane) words.row_terms[r] += terms.low[lane];
  }
}

void multiply_strip(const Tile& tile, const TileWords& words, u64 strip) {
  const auto* panels = reinterpret_cast<const Panel*>(tile.panels + strip * tile.strip_bytes);
  Wide sums[kTileRows][kStripVectors];
  for (u64 m = 0; m < tile.matrices; ++m) {
    prefetch_next_tile(tile, m, strip);
    for (u64 j = 0; j < kPairs; ++j) {
      const Lanes* b0 = panels[m].entries[2 * j];
      const Lanes* b1 = panels[m].entries[2 * j + 1];
#pragma GCC unroll 6
      for (u64 r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 2
        for (u64 v = 0; v < kStripVectors; ++v) {
          sums[r][v].add_product(words.even[m][r][j] + b1[v], words.odd[m][r][j] + b0[v]);
        }
      }
    }
  }
#pragma GCC unroll 2
  for (u64 v = 0; v < kStripVectors; ++v) {
    Lanes column_terms{};
    for (u64 m = 0; m < tile.matrices; ++m) column_terms += panels[m].column_terms[v];
    u8* out = tile.out + (strip * kStripVectors + v) * kPackedBytes;
#pragma GCC unroll 6
    for (u64 r = 0; r < kTileRows; ++r) {
      if (r >= tile.rows) break;
      accumulate(sums[r][v].narrowed() - column_terms - words.row_terms[r],
                 out + r * tile.columns * kResidueBytes);
    }
  }
}

void multiply_tile(const Tile& tile) {
  TileWords words;
  widen(tile, words);
  for (u64 strip = 0; strip < tile.columns / (kStripVectors * kLanes); ++strip) {
    multiply_strip(tile, words, strip);
  }
}

}  // namespace

constinit const Variant kIfma{.name = "ifma_winograd_6x16",
                              .needs = Feature::ifma,
                              .strip_columns = kStripVectors * kLanes,
                              .panel_bytes = sizeof(Panel),
                              .tile_matrices = kMaxTileMatrices,
                              .make_panel = make_panel,
                              .multiply_add = multiply_tile,
                              .add = add_residues};

}  // namespace octopir::kernels::word_product
