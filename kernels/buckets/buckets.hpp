// The scan of a batch code: hundreds of sums, each over a few rows of its own.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/scan/scan.hpp"

namespace octopir::kernels {

/// A row's number times 256, plus its factor. In GF(2) the factor is 0 or 1.
using BucketTerm = std::uint32_t;

inline constexpr std::uint64_t kMostBucketRows = 1 << 24;

constexpr BucketTerm bucket_term(std::uint64_t row, std::uint8_t factor) {
  return static_cast<BucketTerm>(row << 8 | factor);
}

/// Rows, and what each bucket takes of them. A row whose factor is 0 is not read.
struct BucketTile {
  Field field = Field::gf2;
  std::uint64_t buckets = 0;
  std::uint64_t row_bytes = 0;
  const std::uint8_t* bytes = nullptr;
  std::uint64_t pitch = 0;            ///< from row to row
  std::span<const BucketTerm> terms;  ///< [layer][bucket]; a layer's rows lie close together
};

/// Each bucket's sum gains its terms. `sums` is [bucket][byte], with no gaps.
void add_to_buckets_ref(const BucketTile& tile, std::span<std::uint8_t> sums);

/// The same on all threads, which split the buckets, with the scan's variant for one query.
void add_to_buckets(const BucketTile& tile, std::span<std::uint8_t> sums);

}  // namespace octopir::kernels
