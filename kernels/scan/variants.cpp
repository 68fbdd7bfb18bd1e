#include <algorithm>

#include "kernels/scan/block.hpp"
#include "kernels/scan/scan.hpp"

namespace octopir::kernels {

std::span<const ScanVariant> scan_variants() {
  using enum Feature;
  using enum Field;
  using enum Instruction;
  constexpr std::uint64_t kAny = UINT64_MAX;
  // The next variant overtakes a direct one at 7 or 8 queries on Ice Lake, and 10 or 12 on Zen 5.
  constexpr std::uint64_t kDirectBatch = 8;
  static constexpr ScanVariant variants[] = {
#ifdef __x86_64__
      {"xor_direct_avx512f", avx512f, gf2, kDirectBatch, kDirectRows, 1, xor_direct_avx512f, load,
       0.25},
      {"xor_affine_gfni", gfni, gf2, kAny, kAffineRows, 8, xor_affine_gfni, galois, 0.125,
       separate_gfni},
      {"xor_tables_avx512f", avx512f, gf2, kAny, kTableRows, 8, xor_tables_avx512f, load, 0.25},
      {"xor_direct_avx2", avx2, gf2, kDirectBatch, kDirectRows, 1, xor_direct_avx2, load, 0.25},
      {"xor_tables_avx2", avx2, gf2, kAny, kTableRows, 8, xor_tables_avx2, load, 0.25},
      {"gf256_direct_gfni", gfni, gf256, kAny, kDirectRows, 1, gf256_direct_gfni, galois, 1},
      {"gf256_shuffle_avx512f", avx512f, gf256, kAny, kDirectRows, 1, gf256_shuffle_avx512f,
       shuffle, 2},
      {"gf256_shuffle_avx2", avx2, gf256, kAny, kDirectRows, 1, gf256_shuffle_avx2, shuffle, 2},
#endif
      {"xor_direct_portable", none, gf2, 6, kDirectRows, 1, xor_direct_portable, load, 0.25},
      {"xor_tables_portable", none, gf2, kAny, kTableRows, 8, xor_tables_portable, load, 0.25},
      {"gf256_tables_portable", none, gf256, kAny, kTableRows, 1, gf256_tables_portable, load, 2},
  };
  return variants;
}

const ScanVariant& scan_variant(Field field, std::uint64_t batch) {
  return *std::ranges::find_if(scan_variants(), [&](const ScanVariant& variant) {
    return variant.field == field && batch <= variant.max_batch && usable(variant.needs);
  });
}

}  // namespace octopir::kernels
