#include <immintrin.h>

#include "kernels/scan/direct.hpp"
#include "kernels/scan/tables.hpp"

namespace octopir::kernels {

void xor_direct_avx2(const ScanBlock& block) { add_masked(block); }

void xor_tables_avx2(const ScanBlock& block) { add_tabulated_bits(block); }

void gf256_shuffle_avx2(const ScanBlock& block) {
  add_shuffled<1>(block, [](const std::uint8_t* table, Vector nibbles) {
    const __m256i lanes =
        _mm256_broadcastsi128_si256(_mm_load_si128(reinterpret_cast<const __m128i*>(table)));
    return reinterpret_cast<Vector>(_mm256_shuffle_epi8(lanes, reinterpret_cast<__m256i>(nibbles)));
  });
}

}  // namespace octopir::kernels
