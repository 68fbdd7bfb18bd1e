// The byte product of a few vectors, at the speed of memory.
//
// No byte is unpacked. A word w of a row, with bytes b0 to b3, is multiplied as it is and shifted
// down by one, two and three bytes. Since b0 = w - 256 (w >> 8), and so on up, the four sums give
// the four columns' sums at the very end. That is 11 instructions for a vector of bytes.
#pragma once

#include <cstring>

#include "kernels/byte_product/byte_product.hpp"

namespace octopir::kernels {

template <class Isa>
class DirectByteProduct {
  using Word = std::uint32_t;
  using Count = std::uint64_t;
  using Words = typename Isa::Words;

  static constexpr Count kStrip = sizeof(Words);
  static constexpr Count kLine = 64;

  // On Zen 3, four streams that lie far apart reach 0.98 of a plain read. Four neighbouring rows
  // of 4 KiB reach 0.79, eight streams 0.86, and these four with no prefetch 0.85.
  static constexpr Count kStreams = 4;

  // As far as the second-level cache. On Zen 4, 1 KiB ahead or into the first level loses a
  // quarter.
  static constexpr Count kAheadBytes = 4096;

 public:
  static void run(const ByteMatrix& matrix, const ProductVectors& vectors, Word* scratch) {
    const Count panel = byte_product_scratch_words(vectors.count) / vectors.count / kLine * kLine;
    // Streams that are a multiple of 256 MiB apart run at under half the speed on Zen 3.
    const Count stream_rows =
        (matrix.rows + kStreams - 1) / kStreams | (matrix.rows > 1024 ? 1 : 0);
    for (Count left = 0; left < matrix.columns; left += panel) {
      const Count columns = least(panel, matrix.columns - left);
      const Count padded = (columns + kLine - 1) / kLine * kLine;
      std::memset(scratch, 0, vectors.count * padded * sizeof(Word));
      for (Count step = 0; step < stream_rows; ++step) {
        for (Count q = 0; q < vectors.count; ++q) {
          Rows rows;
          for (Count s = 0; s < kStreams; ++s) {
            const Count r = s * stream_rows + step;
            rows.bytes[s] = matrix.bytes + least(r, matrix.rows - 1) * matrix.stride + left;
            rows.factors[s] = r < matrix.rows ? vectors.factors[q * vectors.factor_stride + r] : 0;
          }
          add_rows(rows, columns, matrix.stride, scratch + q * padded);
        }
      }
      for (Count q = 0; q < vectors.count; ++q) {
        untangle(scratch + q * padded, columns, vectors.sums + q * vectors.sum_stride + left);
      }
    }
  }

 private:
  struct Rows {
    const std::uint8_t* bytes[kStreams];
    Word factors[kStreams];
  };

  static Count least(Count a, Count b) { return a < b ? a : b; }

  static void add_strip(const Rows& rows, Count at, Count columns, Words* shifted_sums) {
    Words words[kStreams] = {};
#pragma GCC unroll 4
    for (Count s = 0; s < kStreams; ++s) std::memcpy(&words[s], rows.bytes[s] + at, columns);
#pragma GCC unroll 4
    for (Count shift = 0; shift < 4; ++shift) {
      Words sum = shifted_sums[shift];
#pragma GCC unroll 4
      for (Count s = 0; s < kStreams; ++s) sum += (words[s] >> 8 * shift) * rows.factors[s];
      shifted_sums[shift] = sum;
    }
  }

  [[gnu::flatten]] static void add_rows(const Rows rows, Count columns, Count stride, Word* sums) {
    const Count distance = least(kAheadBytes, columns);
    const auto sums_at = [=](Count c) { return reinterpret_cast<Words*>(sums + c); };
    Count c = 0;
    for (; c + kLine <= columns; c += kLine) {
      const Count ahead = c + distance + (c + distance < columns ? 0 : stride - columns);
#pragma GCC unroll 4
      for (const std::uint8_t* row : rows.bytes) __builtin_prefetch(row + ahead, 0, 2);
#pragma GCC unroll 4
      for (Count i = 0; i < kLine; i += kStrip) add_strip(rows, c + i, kStrip, sums_at(c + i));
    }
    for (; c < columns; c += kStrip) add_strip(rows, c, least(kStrip, columns - c), sums_at(c));
  }

  static void untangle(const Word* shifted_sums, Count columns, Word* to) {
    constexpr Count kLanes = kStrip / 4;
    for (Count c = 0; c < columns; ++c) {
      const Word* sum = shifted_sums + c / kStrip * kStrip + c % 4 * kLanes + c % kStrip / 4;
      to[c] += c % 4 == 3 ? *sum : *sum - (sum[kLanes] << 8);
    }
  }
};

}  // namespace octopir::kernels
