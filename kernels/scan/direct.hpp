// The direct scan: a few rows stay in registers while each query multiplies them into its sum.
#pragma once

#include "kernels/runtime/vector.hpp"
#include "kernels/scan/block.hpp"
#include "kernels/scan/gf256.hpp"

namespace octopir::kernels {

/// Adds `Width` vectors of each row, from column `at`, to the sums of that column's strip.
template <std::uint64_t Width>
[[gnu::always_inline]] static inline void add_columns(const std::uint8_t* const* rows,
                                                      std::uint64_t at, const auto* factors,
                                                      std::uint64_t queries, std::uint8_t* sums,
                                                      auto operand_of, auto times) {
  decltype(operand_of(Vector{})) operands[kDirectRows][Width];
  for (std::uint64_t r = 0; r < kDirectRows; ++r) {
    for (std::uint64_t v = 0; v < Width; ++v) {
      operands[r][v] = operand_of(load_vector(rows[r] + at + v * kVectorBytes));
    }
  }
  for (std::uint64_t q = 0; q < queries; ++q, sums += kStripBytes) {
    Vector total[Width];
    for (std::uint64_t v = 0; v < Width; ++v) total[v] = load_vector(sums + v * kVectorBytes);
    for (std::uint64_t r = 0; r < kDirectRows; ++r) {
      for (std::uint64_t v = 0; v < Width; ++v) total[v] ^= times(operands[r][v], factors[q][r]);
    }
    for (std::uint64_t v = 0; v < Width; ++v) store_vector(sums + v * kVectorBytes, total[v]);
  }
}

/// One query waits on memory. The loop is kept short, so that many loads are in flight, and the
/// hardware's prefetcher does best undisturbed. It only needs a start on each new row: on Zen 5,
/// eight lines of it, asked for 1 KiB before this row ends.
static void add_for_one(const ScanBlock& block, auto factor_of, auto... product) {
  const std::uint64_t bytes = block.bytes;
  std::uint8_t* const sums = block.sums;
  const std::uint8_t* rows[kDirectRows];
  decltype(factor_of(0)) factors[1][kDirectRows];
  for (std::uint64_t r = 0; r < kDirectRows; ++r) {
    rows[r] = block.rows[r];
    factors[0][r] = factor_of(block.factors[r]);
  }
  const auto add_line = [&](std::uint64_t at) __attribute__((always_inline)) {
    for (std::uint64_t v = 0; v < kLineBytes; v += kVectorBytes) {
      add_columns<1>(rows, at + v, factors, 1, sums + at + v, product...);
    }
  };
  const std::uint64_t lead = bytes < 1024 ? 0 : bytes - 1024;
  std::uint64_t at = 0;
  for (; at < lead; at += kLineBytes) add_line(at);
  for (; at < bytes && at < lead + 8 * kLineBytes; at += kLineBytes) {
    for (std::uint64_t r = 0; r < kDirectRows; ++r) {
      __builtin_prefetch(block.rows[kDirectRows + r] + at - lead);
    }
    add_line(at);
  }
  for (; at < bytes; at += kLineBytes) add_line(at);
}

/// Several queries leave too few loads in flight, so every line is prefetched, 2 KiB ahead.
template <std::uint64_t Width>
static void add_for_many(ScanBlock block, auto factor_of, auto... product) {
  decltype(factor_of(0)) factors[kMaxBlockQueries][kDirectRows];
  for (std::uint64_t r = 0; r < kDirectRows; ++r) {
    for (std::uint64_t q = 0; q < block.queries; ++q) {
      factors[q][r] = factor_of(block.factors[r * block.queries + q]);
    }
  }
  const std::uint64_t lead = block.bytes < 2048 ? block.bytes : 2048;
  for (std::uint64_t at = 0; at < block.bytes; at += kStripBytes) {
    const bool wraps = at + lead >= block.bytes;
    const std::uint8_t* const* coming = block.rows + (wraps ? kDirectRows : 0);
    for (std::uint64_t r = 0; r < kDirectRows; ++r) {
      for (std::uint64_t line = 0; line < kStripBytes; line += kLineBytes) {
        __builtin_prefetch(coming[r] + at + lead - (wraps ? block.bytes : 0) + line);
      }
    }
    for (std::uint64_t v = 0; v < kStripBytes; v += Width * kVectorBytes) {
      add_columns<Width>(block.rows, at + v, factors, block.queries,
                         block.sums + at * block.queries + v, product...);
    }
  }
}

/// `factor_of(byte)` and `operand_of(vector)` do what need be done only once for all the products
/// `times(operand, factor)` that they enter. `Width` vectors of each row fit in the registers.
template <std::uint64_t Width>
static void add_direct(const ScanBlock& block, auto factor_of, auto operand_of, auto times) {
  if (block.queries == 1) {
    add_for_one(block, factor_of, operand_of, times);
  } else {
    add_for_many<Width>(block, factor_of, operand_of, times);
  }
}

/// Over GF(2), a product is a mask.
static inline void add_masked(const ScanBlock& block) {
  add_direct<2>(
      block, [](std::uint32_t bit) { return 0 - bit; }, [](Vector row) { return row; },
      [](Vector row, std::uint32_t mask) { return row & mask; });
}

/// A factor's products with every low nibble, and with every high one.
struct alignas(32) NibbleProducts {
  std::uint8_t low[16];
  std::uint8_t high[16];
};

/// Over GF(2^8), a product is two look-ups: `shuffle(table, nibbles)` does a vector of them.
template <std::uint64_t Width>
static void add_shuffled(const ScanBlock& block, auto shuffle) {
  struct Table {
    NibbleProducts of[256];
  };
  static constexpr Table kProducts = [] {
    Table table{};
    for (int factor = 0; factor < 256; ++factor) {
      for (int nibble = 0; nibble < 16; ++nibble) {
        table.of[factor].low[nibble] = gf256_product(factor, nibble);
        table.of[factor].high[nibble] = gf256_product(factor, nibble << 4);
      }
    }
    return table;
  }();
  struct Nibbles {
    Vector low, high;
  };
  add_direct<Width>(
      block, [](std::uint8_t factor) { return kProducts.of[factor]; },
      [](Vector row) {
        return Nibbles{row & 0x0F0F0F0F, row >> 4 & 0x0F0F0F0F};
      },
      [shuffle](const Nibbles& row, const NibbleProducts& products) {
        return shuffle(products.low, row.low) ^ shuffle(products.high, row.high);
      });
}

}  // namespace octopir::kernels
