#include <immintrin.h>

#include "kernels/scan/ahead.hpp"
#include "kernels/scan/direct.hpp"

namespace octopir::kernels {
namespace {

using Octet = __m512i[8];

/// A perfect shuffle, within 16-byte lanes. It rotates the seven bits (vector, byte) of a position
/// left by one: three rounds put a column's eight bytes in one word, and four more put them back.
template <int Rounds>
[[gnu::always_inline]] inline void riffle(Octet& vectors) {
  for (int round = 0; round < Rounds; ++round) {
    Octet next;
    for (std::uint64_t i = 0; i < 4; ++i) {
      next[2 * i] = _mm512_unpacklo_epi8(vectors[i], vectors[i + 4]);
      next[2 * i + 1] = _mm512_unpackhi_epi8(vectors[i], vectors[i + 4]);
    }
    for (std::uint64_t i = 0; i < 8; ++i) vectors[i] = next[i];
  }
}

/// Turns 64 columns of eight rows into 64 bit matrices. A column's matrix maps a query's eight
/// factors to the sum of the bytes that they select.
[[gnu::always_inline]] inline void make_matrices(const std::uint8_t* const* rows, std::uint64_t at,
                                                 Octet& matrices) {
  Octet words;
  for (std::uint64_t r = 0; r < 8; ++r) words[7 - r] = _mm512_loadu_si512(rows[r] + at);
  riffle<3>(words);
  const __m512i transpose = _mm512_set1_epi64(0x0102040810204080);
  for (std::uint64_t v = 0; v < 8; ++v) {
    matrices[v] = _mm512_gf2p8affine_epi64_epi8(transpose, words[v], 0);
  }
}

constexpr std::uint64_t kGroups = kAffineRows / 8;

std::int64_t word_at(const std::uint8_t* bytes) {
  std::int64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Adds 64 columns of a block for `Count` times eight queries. One affine instruction does eight
/// rows of eight columns. Each group of rows has its factors `stride` bytes after the last one's.
template <std::uint64_t Count>
[[gnu::always_inline]] inline void add_octets(const Octet* matrices, const std::uint8_t* factors,
                                              std::uint64_t stride, std::uint8_t* sums,
                                              Ahead& ahead) {
  const auto sum = [sums](std::uint64_t i) {
    return sums + i / 8 * 8 * kStripBytes + i % 8 * kVectorBytes;
  };
  __m512i total[8 * Count];
#pragma GCC unroll 16
  for (std::uint64_t i = 0; i < 8 * Count; ++i) total[i] = _mm512_loadu_si512(sum(i));
#pragma GCC unroll 1
  for (std::uint64_t g = 0; g < kGroups; g += 2) {
    fetch_some(ahead, Count);
#pragma GCC unroll 8
    for (std::uint64_t v = 0; v < 8; ++v) {
      __m512i m0 = matrices[g][v];
      __m512i m1 = matrices[g + 1][v];
      if (Count > 1) asm("" : "+v"(m0), "+v"(m1));  // or the compiler loads them for each use
      for (std::uint64_t c = 0; c < Count; ++c) {
        const __m512i first = _mm512_set1_epi64(word_at(factors + g * stride + 8 * c));
        const __m512i second = _mm512_set1_epi64(word_at(factors + (g + 1) * stride + 8 * c));
        total[8 * c + v] =
            _mm512_ternarylogic_epi64(total[8 * c + v], _mm512_gf2p8affine_epi64_epi8(first, m0, 0),
                                      _mm512_gf2p8affine_epi64_epi8(second, m1, 0), 0x96);
      }
    }
  }
#pragma GCC unroll 16
  for (std::uint64_t i = 0; i < 8 * Count; ++i) _mm512_storeu_si512(sum(i), total[i]);
}

}  // namespace

void xor_affine_gfni(const ScanBlock& block) {
  constexpr std::uint64_t kRunBytes = 256;  // of each row at a time: 16 KiB of matrices
  const ScanBlock own = block;              // which no store can alias
  Ahead ahead = ahead_of(own, kAffineRows, own.queries + 2 * kGroups);
  for (std::uint64_t run = 0; run < own.bytes; run += kRunBytes) {
    const std::uint64_t vectors =
        (own.bytes - run < kRunBytes ? own.bytes - run : kRunBytes) / kVectorBytes;
    Octet matrices[kRunBytes / kVectorBytes][kGroups];
    for (std::uint64_t g = 0; g < kGroups; ++g) {
      for (std::uint64_t v = 0; v < vectors; ++v) {
        fetch_some(ahead, 1);
        make_matrices(own.rows + 8 * g, run + v * kVectorBytes, matrices[v][g]);
      }
    }
    for (std::uint64_t v = 0; v < vectors; ++v) {
      std::uint8_t* sums =
          own.sums + (run + v / 2 * kStripBytes) * own.queries + v % 2 * sizeof(Octet);
      std::uint64_t q = 0;
      for (; q + 16 <= own.queries; q += 16) {
        add_octets<2>(matrices[v], own.factors + q, own.queries, sums + q * kStripBytes, ahead);
      }
      if (q < own.queries) {
        add_octets<1>(matrices[v], own.factors + q, own.queries, sums + q * kStripBytes, ahead);
      }
    }
  }
}

void separate_gfni(std::uint8_t* sums, std::uint64_t bytes) {
  for (std::uint8_t* strips = sums; strips < sums + bytes; strips += 8 * kStripBytes) {
    Octet halves[2];
    std::memcpy(halves, strips, sizeof halves);
    for (std::uint64_t half = 0; half < 2; ++half) {
      riffle<4>(halves[half]);
      for (std::uint64_t q = 0; q < 8; ++q) {
        _mm512_storeu_si512(strips + q * kStripBytes + half * kVectorBytes, halves[half][q]);
      }
    }
  }
}

void gf256_direct_gfni(const ScanBlock& block) {
  add_direct<2>(
      block, [](std::uint32_t factor) { return factor * 0x01010101; },
      [](Vector row) { return reinterpret_cast<__m512i>(row); },
      [](__m512i row, std::uint32_t factor) {
        const __m512i factors = _mm512_set1_epi32(static_cast<int>(factor));
        return reinterpret_cast<Vector>(_mm512_gf2p8mul_epi8(row, factors));
      });
}

}  // namespace octopir::kernels
