// The Montgomery kernel, written once for every multiplier. A multiplier M has:
//
//   Vector, Sum                    a limb of each lane, and a column's sum in each lane
//   kTile, kLimbBits, kSplit       as in MontgomeryKernel
//   add_product(sum, next, a, b)   adds ab to a column, or its halves to that column and the next
//   low_product(sum, b, mask)      the lowest limb of sum * b
//   hide(vector)                   makes the compiler forget what it knows of a value
//
// Each M is local to its file, so nothing here is shared between instruction sets.
#pragma once

#include <utility>

#include "kernels/montgomery/variants.hpp"

namespace octopir::kernels {

template <class M>
class MontgomeryTiles {
 public:
  static constexpr MontgomeryKernel kernel(std::string_view name, Feature needs) {
    return {.name = name,
            .needs = needs,
            .lanes = kLanes,
            .tile = kTile,
            .limb_bits = M::kLimbBits,
            .sum_bits = 8 * sizeof(Sum) / kLanes,
            .split = M::kSplit,
            .multiply = product<false>,
            .square = square,
            .add = add,
            .subtract = subtract,
            .gather = gather,
            .scatter = scatter,
            .copy_if = copy_if,
            .spin = spin};
  }

 private:
  using Vector = typename M::Vector;
  using Sum = typename M::Sum;
  static constexpr std::size_t kLanes = 8 * sizeof(Vector) / 64;
  static constexpr std::size_t kTile = M::kTile;

  /// The columns that a tile times a tile touches, in registers. The upper halves of split
  /// products have sums of their own, which halves the chains of dependent instructions.
  struct Columns {
    Sum low[2 * kTile]{};
    Sum high[2 * kTile]{};

    /// `b` is a tile of a bundle, or of the modulus, which all lanes share.
    template <class Operand>
    [[gnu::always_inline]] void add_tile(const Vector* a, const Operand* b) {
#pragma GCC unroll 8
      for (std::size_t j = 0; j < kTile; ++j) {
        const Vector factor = Vector{} + b[j];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kTile; ++i)
          M::add_product(low[i + j], high[i + j + 1], a[i], factor);
      }
    }

    /// The tiles of a at limbs [from, to), each times the tile of b that brings it to `column`.
    template <class Operand>
    [[gnu::always_inline]] void add_tiles(const Vector* a, const Operand* b, std::size_t column,
                                          std::size_t from, std::size_t to) {
      for (std::size_t i = from; i < to; i += kTile) add_tile(a + i, b + (column - i));
    }

    /// To the lower tile.
    template <class Term>
    [[gnu::always_inline]] void add(const Term* terms) {
#pragma GCC unroll 8
      for (std::size_t j = 0; j < kTile; ++j) low[j] += terms[j];
    }

    /// Moves the lower tile out, while the upper one is empty.
    [[gnu::always_inline]] void set_aside(Sum* sums) {
#pragma GCC unroll 8
      for (std::size_t j = 0; j < kTile; ++j) sums[j] = low[j] + high[j];
      *this = {};
    }

    /// The upper tile becomes the lower.
    [[gnu::always_inline]] void advance() {
#pragma GCC unroll 8
      for (std::size_t j = 0; j < kTile; ++j) {
        low[j] = low[kTile + j];
        high[j] = high[kTile + j];
        low[kTile + j] = high[kTile + j] = Sum{};
      }
    }

    [[gnu::always_inline]] void twice() {
#pragma GCC unroll 16
      for (std::size_t j = 0; j < 2 * kTile; ++j) {
        low[j] += low[j];
        high[j] += high[j];
      }
    }
  };

  /// Scans each digit of the product a tile of columns at a time. The lower half of the columns
  /// yields the quotient, and the upper half the digit.
  template <bool kSquare>
  static void product(const Ring& ring, const Limb* a_limbs, const Limb* b_limbs, Limb* out_limbs) {
    const auto* a = reinterpret_cast<const Vector*>(a_limbs);
    const auto* b = reinterpret_cast<const Vector*>(b_limbs);
    auto* out = reinterpret_cast<Vector*>(out_limbs);
    const std::size_t n = ring.limbs;
    const unsigned bits = M::kSplit ? M::kLimbBits : ring.limb_bits;
    const Vector mask = Vector{} + ((Limb{1} << bits) - 1);
    Vector quotient[kMaxDigitLimbs];  // of the digit below, until this digit's replaces it

    for (std::size_t digit = 0; digit < ring.digits; ++digit) {
      Columns columns;
      for (std::size_t column = 0; column < 2 * n; column += kTile) {
        const bool lower = column < n;
        const std::size_t from = lower ? 0 : column - n + kTile;
        const std::size_t to = lower ? column + kTile : n;

        if constexpr (kSquare) {
          // Each product of two different tiles comes twice.
          Sum carried[kTile];
          columns.set_aside(carried);
          for (std::size_t i = 0; i < (digit + 1) / 2; ++i)
            columns.add_tiles(a + i * n, a + (digit - i) * n, column, from, to);
          const Vector* middle = a + digit / 2 * n;
          if (digit % 2 == 0) columns.add_tiles(middle, middle, column, from, (column + 1) / 2);
          columns.twice();
          columns.add(carried);
          if (digit % 2 == 0 && column / kTile % 2 == 0)
            columns.add_tile(middle + column / 2, middle + column / 2);
        } else {
          for (std::size_t i = 0; i <= digit; ++i)
            columns.add_tiles(a + i * n, b + (digit - i) * n, column, from, to);
        }
        columns.add_tiles(quotient, ring.modulus, column, from, lower ? column : n);

        if (lower) {
          if (digit > 0) columns.add(quotient + column);
          cancel(ring, columns, bits, mask, quotient + column);
        } else {
          emit(columns, bits, mask, out + digit * n + (column - n));
        }
        columns.advance();
      }
    }
  }

  static void square(const Ring& ring, const Limb* a, Limb* out) { product<true>(ring, a, a, out); }

  /// Finds the tile of the quotient whose multiple of N clears the lower tile of `c`.
  [[gnu::always_inline]] static void cancel(const Ring& ring, Columns& c, unsigned bits,
                                            Vector mask, Vector* quotient) {
    Sum carry{};
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kTile; ++j) {
      Sum sum = c.low[j] + c.high[j] + carry;
      const Vector q = M::low_product(sum, Vector{} + ring.inverse, mask);
      quotient[j] = q;
      // The product rounds the column up to a whole limb, so the carry need not wait for it.
      if constexpr (M::kSplit) carry = (sum + mask) >> bits;
      M::add_product(sum, c.high[j + 1], q, Vector{} + ring.modulus[0]);
      if constexpr (!M::kSplit) carry = sum >> bits;
#pragma GCC unroll 8
      for (std::size_t i = 1; i < kTile; ++i)
        M::add_product(c.low[j + i], c.high[j + i + 1], q, Vector{} + ring.modulus[i]);
    }
    c.low[kTile] += carry;
  }

  [[gnu::always_inline]] static void emit(Columns& c, unsigned bits, Vector mask, Vector* out) {
    Sum carry{};
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kTile; ++j) {
      const Sum sum = c.low[j] + c.high[j] + carry;
      out[j] = static_cast<Vector>(sum) & mask;
      carry = sum >> bits;
    }
    c.low[kTile] += carry;
  }

  /// Writes the digit whose limbs are `term(i)`, and drops the last carry.
  template <class Term>
  [[gnu::always_inline]] static void carry_through(const Ring& ring, Limb first_carry, Limb* out,
                                                   Term term) {
    const unsigned bits = ring.limb_bits;
    const Vector mask = Vector{} + ((Limb{1} << bits) - 1);
    Vector carry = Vector{} + first_carry;
    for (std::size_t i = 0, n = ring.limbs; i < n; ++i) {
      Vector sum = term(i);
      M::hide(sum);  // so that the carry is added last, and its chain is short
      sum += carry;
      reinterpret_cast<Vector*>(out)[i] = sum & mask;
      carry = sum >> (Vector{} + bits);
    }
  }

  static Vector limb_of(const Limb* bundle, std::size_t i) {
    return reinterpret_cast<const Vector*>(bundle)[i];
  }

  static void add(const Ring& ring, const Limb* a, const Limb* b, Limb* out) {
    carry_through(ring, 0, out, [=](std::size_t i) { return limb_of(a, i) + limb_of(b, i); });
  }

  /// Modulo R, -b is its complement plus 1.
  static void subtract(const Ring& ring, const Limb* a, const Limb* b, unsigned shift, Limb* out) {
    const Limb* const modulus = ring.modulus;
    const unsigned bits = ring.limb_bits;
    const Limb mask = (Limb{1} << bits) - 1;
    Limb below = 0;
    carry_through(ring, 1, out, [&](std::size_t i) {
      const Limb shifted = (modulus[i] << shift & mask) | below >> (bits - shift);
      below = modulus[i];
      return limb_of(a, i) - limb_of(b, i) + (mask + shifted);
    });
  }

  template <std::size_t kFrom, std::size_t... kLane>
  static Vector interleave(Vector a, Vector b, std::index_sequence<kLane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (kFrom + kLane / 2 + kLane % 2 * kLanes)...);
  }

  /// Each perfect shuffle rotates the bits of a word's position, so log2(lanes) of them transpose.
  [[gnu::always_inline]] static void transpose(Vector* rows) {
    if constexpr (kLanes > 1) {
      constexpr auto lanes = std::make_index_sequence<kLanes>();
      for (std::size_t round = 1; round < kLanes; round *= 2) {
        Vector mixed[kLanes];
        for (std::size_t i = 0; i < kLanes / 2; ++i) {
          mixed[2 * i] = interleave<0>(rows[i], rows[i + kLanes / 2], lanes);
          mixed[2 * i + 1] = interleave<kLanes / 2>(rows[i], rows[i + kLanes / 2], lanes);
        }
        for (std::size_t i = 0; i < kLanes; ++i) rows[i] = mixed[i];
      }
    }
  }

  static void gather(const Ring& ring, const Limb* const* elements, Limb* bundle) {
    for (std::size_t word = 0, words = ring.words; word < words; word += kLanes) {
      Vector rows[kLanes];
      for (std::size_t i = 0; i < kLanes; ++i)
        __builtin_memcpy(&rows[i], elements[i] + word, sizeof(Vector));
      transpose(rows);
      for (std::size_t i = 0; i < kLanes; ++i)
        reinterpret_cast<Vector*>(bundle)[word + i] = rows[i];
    }
  }

  static void scatter(const Ring& ring, const Limb* bundle, Limb* const* elements) {
    for (std::size_t word = 0, words = ring.words; word < words; word += kLanes) {
      Vector rows[kLanes];
      for (std::size_t i = 0; i < kLanes; ++i)
        rows[i] = reinterpret_cast<const Vector*>(bundle)[word + i];
      transpose(rows);
      for (std::size_t i = 0; i < kLanes; ++i)
        __builtin_memcpy(elements[i] + word, &rows[i], sizeof(Vector));
    }
  }

  static void copy_if(const Ring& ring, Limb mask, const Limb* from, Limb* to) {
    for (std::size_t i = 0, count = ring.words * kLanes; i < count; ++i)
      to[i] ^= (to[i] ^ from[i]) & mask;
  }

  static Limb spin(std::uint64_t count) {
    Sum low[kSpinProducts]{};
    Sum high[kSpinProducts]{};
    Vector factor = Vector{} + count;
    for (; count > 0; --count) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kSpinProducts; ++i) {
        M::hide(factor);
        M::add_product(low[i], high[i], factor, factor);
      }
    }
    Sum total{};
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kSpinProducts; ++i) total += low[i] + high[i];
    Limb result = 0;
    __builtin_memcpy(&result, &total, sizeof result);
    return result;
  }
};

}  // namespace octopir::kernels
