// The method of Four Russians: tabulate the 16 sums of every four rows, and each query then takes
// four rows in one load.
#pragma once

#include "kernels/runtime/vector.hpp"
#include "kernels/scan/ahead.hpp"
#include "kernels/scan/block.hpp"

namespace octopir::kernels {

constexpr std::uint64_t kTables = kTableRows / 4;
constexpr std::uint64_t kStripVectors = kStripBytes / kVectorBytes;

/// A strip of each of the 16 sums of four rows. A block's tables take 16 KiB, half of a small L1.
using SubsetSums = Vector[16][kStripVectors];

static inline void tabulate(const std::uint8_t* const* rows, std::uint64_t at, SubsetSums& table) {
  // A line at a time, as stores to one line that follow each other retire together.
  constexpr std::uint64_t kWidth = kLineBytes / kVectorBytes;
  for (std::uint64_t line = 0; line < kStripVectors; line += kWidth) {
    Vector row[4][kWidth];
    for (std::uint64_t r = 0; r < 4; ++r) {
      for (std::uint64_t v = 0; v < kWidth; ++v) {
        row[r][v] = load_vector(rows[r] + at + (line + v) * kVectorBytes);
      }
    }
    Vector sum[kWidth] = {};
#pragma GCC unroll 15
    for (unsigned i = 1; i < 16; ++i) {  // in Gray code order, where each sum takes one XOR
      for (std::uint64_t v = 0; v < kWidth; ++v) {
        table[i ^ i >> 1][line + v] = sum[v] ^= row[__builtin_ctz(i)][v];
      }
    }
  }
}

/// Each byte times x in GF(2^8).
static inline Vector doubled(Vector vector) {
  using Signed [[gnu::vector_size(kVectorBytes)]] = std::int8_t;
  using Unsigned [[gnu::vector_size(kVectorBytes)]] = std::uint8_t;
  const auto bytes = reinterpret_cast<Unsigned>(vector);
  const auto carries = reinterpret_cast<Vector>(reinterpret_cast<Signed>(vector) < 0);
  return reinterpret_cast<Vector>(bytes + bytes) ^ (carries & 0x1B1B1B1B);
}

/// Factors have `Planes` bits, which Horner's rule joins. `subset_of(query, plane, table)` gives
/// that bit of the factors of the table's four rows.
template <std::uint64_t Planes>
static void add_tabulated(const ScanBlock& block, auto subset_of) {
  const std::uint64_t queries = block.queries;
  std::uint16_t offsets[kMaxBlockQueries][Planes][kTables];
  for (std::uint64_t q = 0; q < queries; ++q) {
    for (std::uint64_t plane = 0; plane < Planes; ++plane) {
      for (std::uint64_t t = 0; t < kTables; ++t) {
        offsets[q][plane][t] = static_cast<std::uint16_t>(subset_of(q, plane, t) * kStripBytes);
      }
    }
  }
  alignas(kStripBytes) SubsetSums tables[kTables];
  for (SubsetSums& table : tables) std::memset(table[0], 0, kStripBytes);

  Ahead ahead = ahead_of(block, kTableRows, queries + kTables);
  std::uint8_t* sum = block.sums;
  for (std::uint64_t at = 0; at < block.bytes; at += kStripBytes) {
    for (std::uint64_t t = 0; t < kTables; ++t) {
      fetch_some(ahead, 1);
      tabulate(block.rows + 4 * t, at, tables[t]);
    }
    for (std::uint64_t q = 0; q < queries; ++q, sum += kStripBytes) {
      fetch_some(ahead, 1);
      Vector total[kStripVectors] = {};
      for (std::uint64_t plane = Planes; plane-- > 0;) {
        for (Vector& vector : total) vector = doubled(vector);
        for (std::uint64_t t = 0; t < kTables; ++t) {
          const auto* entry =
              reinterpret_cast<const std::uint8_t*>(tables[t]) + offsets[q][plane][t];
          for (std::uint64_t v = 0; v < kStripVectors; ++v) {
            total[v] ^= reinterpret_cast<const Vector*>(entry)[v];
          }
        }
      }
      for (std::uint64_t v = 0; v < kStripVectors; ++v) {
        store_vector(sum + v * kVectorBytes, load_vector(sum + v * kVectorBytes) ^ total[v]);
      }
    }
  }
}

static inline void add_tabulated_bits(const ScanBlock& block) {
  add_tabulated<1>(block, [&](std::uint64_t query, std::uint64_t, std::uint64_t table) {
    return block.factors[table / 2 * block.queries + query] >> table % 2 * 4 & 15U;
  });
}

}  // namespace octopir::kernels
