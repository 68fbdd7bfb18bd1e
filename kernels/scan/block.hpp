// What a variant of the scan works on: a few rows, a few KiB of each, and up to 256 queries.
#pragma once

#include <cstdint>

namespace octopir::kernels {

constexpr std::uint64_t kStripBytes = 128;
constexpr std::uint64_t kMaxBlockQueries = 256;

struct ScanBlock {
  const std::uint8_t* const* rows;  ///< the variant's block_rows; then as many that come next
  std::uint64_t bytes;              ///< of each row: whole strips
  std::uint64_t queries;
  const std::uint8_t* factors;  ///< [row, or eight rows if they are packed][query]
  std::uint8_t* sums;           ///< [strip][query][byte]
};

constexpr std::uint64_t kDirectRows = 4;
constexpr std::uint64_t kTableRows = 32;
constexpr std::uint64_t kAffineRows = 64;

void xor_direct_portable(const ScanBlock& block);
void xor_direct_avx2(const ScanBlock& block);
void xor_direct_avx512f(const ScanBlock& block);
void xor_tables_portable(const ScanBlock& block);
void xor_tables_avx2(const ScanBlock& block);
void xor_tables_avx512f(const ScanBlock& block);
void xor_affine_gfni(const ScanBlock& block);
void separate_gfni(std::uint8_t* sums, std::uint64_t bytes);

void gf256_tables_portable(const ScanBlock& block);
void gf256_shuffle_avx2(const ScanBlock& block);
void gf256_shuffle_avx512f(const ScanBlock& block);
void gf256_direct_gfni(const ScanBlock& block);

}  // namespace octopir::kernels
