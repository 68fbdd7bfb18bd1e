// The byte product of many vectors, written once for every instruction set.
//
// The multiplier takes 16-bit numbers, and adds the products in pairs. So two rows go side by side,
// and a factor is two signed halves, low + 2^16 high. An instruction set is a type `Isa`, in an
// anonymous namespace, with
//   Words, Halves           a vector, as lanes of 32 and of 16 bits
//   kVectorsAtOnce          of factors in the inner loop: each takes 8 registers
//   add_pairs(sums, a, b)   each word of `sums`, plus the two products of its signed halves
#pragma once

#include <cstring>
#include <utility>

#include "kernels/byte_product/direct.hpp"

namespace octopir::kernels {

template <class Isa>
class ByteProductLanes {
  using Word = std::uint32_t;
  using Count = std::uint64_t;
  using Words = typename Isa::Words;
  using Halves = typename Isa::Halves;

  static constexpr Count kStrip = sizeof(Words);  ///< the columns that are taken at once
  static constexpr Count kLanes = kStrip / 4;
  static constexpr Count kLine = 64;

 public:
  static consteval ByteProductVariant named(std::string_view name, Feature needs,
                                            Count packed_from) {
    return {name, needs, packed_from, DirectByteProduct<Isa>::run, packed, spin};
  }

 private:
  /// A strip of two rows, a column to a word. Of each 16 columns, the four vectors have the even
  /// and the odd ones of the first 8, and then those of the last 8.
  struct Pair {
    Words part[4];
  };

  /// The halves of two rows' factors.
  struct Factors {
    Word low;
    Word high;
  };

  struct Sums {
    Words low[4] = {};
    Words high[4] = {};

    void add(const Pair& pair, const Factors& factors) {
#pragma GCC unroll 4
      for (Count i = 0; i < 4; ++i) {
        low[i] = Isa::add_pairs(low[i], pair.part[i], Words{} + factors.low);
        high[i] = Isa::add_pairs(high[i], pair.part[i], Words{} + factors.high);
      }
    }
  };

  static Count least(Count a, Count b) { return a < b ? a : b; }

  /// For rows r and r + 1. A row past the last has the factor 0.
  static Factors factors_of(const Word* factors, Count r, Count rows) {
    const Word a = r < rows ? factors[r] : 0;
    const Word b = r + 1 < rows ? factors[r + 1] : 0;
    return {(a & 0xFFFF) | b << 16, (a + 0x8000) >> 16 | ((b + 0x8000) & 0xFFFF0000)};
  }

  /// Within each 16 bytes, the lanes of the first or second half of `a` and `b` by turns.
  template <Count kHalf, class Vector, std::size_t... kLane>
  static Vector zip(Vector a, Vector b, std::index_sequence<kLane...> /*lanes*/) {
    constexpr Count kGroup = 16 / sizeof a[0];
    return __builtin_shufflevector(a, b,
                                   (kLane / kGroup * kGroup + kHalf * kGroup / 2 +
                                    kLane % kGroup / 2 + kLane % 2 * sizeof...(kLane))...);
  }

  /// The same on units of 16 bytes, across the whole vectors.
  template <Count kHalf, std::size_t... kLane>
  static Words zip_units(Words a, Words b, std::index_sequence<kLane...> /*lanes*/) {
    constexpr Count kFrom = kHalf * kLanes;
    return __builtin_shufflevector(
        a, b, ((kFrom + kLane) / 8 * 4 + kLane % 4 + (kFrom + kLane) / 4 % 2 * kLanes)...);
  }

  static Pair pair_of(const std::uint8_t* upper, const std::uint8_t* lower, Count columns) {
    Halves a{};
    Halves b{};
    std::memcpy(&a, upper, columns);
    std::memcpy(&b, lower, columns);
    const Halves first = zip<0>(a, b, std::make_index_sequence<2 * kLanes>{});
    const Halves last = zip<1>(a, b, std::make_index_sequence<2 * kLanes>{});
    return {{Words(first & 0xFF), Words(first >> 8), Words(last & 0xFF), Words(last >> 8)}};
  }

  /// Puts the columns back in order, and adds them to `to`.
  static void flush(const Sums& sums, Word* to, Count columns) {
    constexpr std::make_index_sequence<kLanes> kEach;
    const auto whole = [&](Count i) { return sums.low[i] + (sums.high[i] << 16); };
    const Words a = zip<0>(whole(0), whole(1), kEach);
    const Words b = zip<1>(whole(0), whole(1), kEach);
    const Words c = zip<0>(whole(2), whole(3), kEach);
    const Words d = zip<1>(whole(2), whole(3), kEach);
    const Words ac[2] = {zip_units<0>(a, c, kEach), zip_units<1>(a, c, kEach)};
    const Words bd[2] = {zip_units<0>(b, d, kEach), zip_units<1>(b, d, kEach)};
    const Words ordered[4] = {zip_units<0>(ac[0], bd[0], kEach), zip_units<1>(ac[0], bd[0], kEach),
                              zip_units<0>(ac[1], bd[1], kEach), zip_units<1>(ac[1], bd[1], kEach)};
#pragma GCC unroll 4
    for (Count i = 0; i < 4; ++i) {
      if (columns <= i * kLanes) break;
      const Count bytes = 4 * least(columns - i * kLanes, kLanes);
      Words before{};
      std::memcpy(&before, to + i * kLanes, bytes);
      before += ordered[i];
      std::memcpy(to + i * kLanes, &before, bytes);
    }
  }

  static constexpr Count kPairs = 64;
  static constexpr Count kPanel = 1024;
  static_assert(kPairs * kPanel <= byte_product_scratch_words(0) &&
                2 * kPairs <= byte_product_scratch_words(1) - byte_product_scratch_words(0));

  /// Lays out `panel` strip after strip, kPairs pairs for each.
  [[gnu::flatten]] static void pack(const ByteMatrix& panel, Pair* to) {
    for (Count r = 0; r < panel.rows; r += 2) {
      const auto row = [&](Count i) {
        return panel.bytes + least(r + i, panel.rows - 1) * panel.stride;
      };
      for (Count c = 0; c < panel.columns; c += kLine) {
        __builtin_prefetch(row(4) + c);
        __builtin_prefetch(row(5) + c);
      }
      Pair* at = to + r / 2;
      Count c = 0;
      for (; c + kStrip <= panel.columns; c += kStrip, at += kPairs) {
        *at = pair_of(row(0) + c, row(1) + c, kStrip);
      }
      if (c < panel.columns) *at = pair_of(row(0) + c, row(1) + c, panel.columns - c);
    }
  }

  template <Count kVectors>
  [[gnu::flatten]] static void multiply(const Pair* strip, const Factors* factors, Count pairs,
                                        Word* to, Count sum_stride, Count columns) {
    Sums sums[kVectors];
    for (Count q = 0; q < kVectors; ++q) {
      for (Count c = 0; c < kStrip; c += kLine / 4) {
        __builtin_prefetch(to + q * sum_stride + least(c, columns));
      }
    }
#pragma GCC unroll 2
    for (Count p = 0; p < pairs; ++p) {
#pragma GCC unroll 4
      for (Count q = 0; q < kVectors; ++q) sums[q].add(strip[p], factors[q * kPairs + p]);
    }
#pragma GCC unroll 4
    for (Count q = 0; q < kVectors; ++q) {
      Word* at = to + q * sum_stride;
      columns >= kStrip ? flush(sums[q], at, kStrip) : flush(sums[q], at, columns);
    }
  }

  static void packed(const ByteMatrix& matrix, const ProductVectors& vectors, Word* scratch) {
    auto* const strips = reinterpret_cast<Pair*>(scratch);
    auto* const factors = reinterpret_cast<Factors*>(scratch + kPairs * kPanel);
    for (Count first = 0; first < matrix.rows; first += 2 * kPairs) {
      const Count rows = least(2 * kPairs, matrix.rows - first);
      const Count pairs = (rows + 1) / 2;
      for (Count i = 0; i < vectors.count * kPairs; ++i) {
        factors[i] = factors_of(vectors.factors + i / kPairs * vectors.factor_stride,
                                first + i % kPairs * 2, matrix.rows);
      }
      for (Count left = 0; left < matrix.columns; left += kPanel) {
        const Count columns = least(kPanel, matrix.columns - left);
        pack({matrix.bytes + first * matrix.stride + left, rows, columns, matrix.stride}, strips);
        for (Count c = 0; c < columns; c += kStrip) {
          for (Count q = 0; q < vectors.count;) {
            const Count taken = q + Isa::kVectorsAtOnce <= vectors.count ? Isa::kVectorsAtOnce : 1;
            (taken == 1
                 ? multiply<1>
                 : multiply<Isa::kVectorsAtOnce>)(strips + c / kStrip * kPairs,
                                                  factors + q * kPairs, pairs,
                                                  vectors.sums + q * vectors.sum_stride + left + c,
                                                  vectors.sum_stride, columns - c);
            q += taken;
          }
        }
      }
    }
  }

  /// Each product takes the last sum as an operand, so that the compiler can leave none out.
  static Word spin(Count count) {
    constexpr Count kChains = 12 * Isa::kVectorsAtOnce;
    Words chains[kChains];
    for (Count i = 0; i < kChains; ++i) chains[i] = Words{} + static_cast<Word>(count + i);
    const Words by = chains[0];
    for (Count done = 0; done < count; done += kChains * kLanes) {
#pragma GCC unroll 24
      for (Words& chain : chains) chain = Isa::add_pairs(chain, chain, by);
    }
    Words all{};
    for (const Words& chain : chains) all ^= chain;
    return all[0];
  }
};

}  // namespace octopir::kernels
