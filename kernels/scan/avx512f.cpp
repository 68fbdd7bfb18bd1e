#include <immintrin.h>

#include "kernels/scan/direct.hpp"
#include "kernels/scan/tables.hpp"

namespace octopir::kernels {

void xor_direct_avx512f(const ScanBlock& block) { add_masked(block); }

void xor_tables_avx512f(const ScanBlock& block) { add_tabulated_bits(block); }

void gf256_shuffle_avx512f(const ScanBlock& block) {
  add_shuffled<2>(block, [](const std::uint8_t* table, Vector nibbles) {
    const __m512i lanes = _mm512_maskz_broadcast_i32x4(
        0xFFFF, _mm_load_si128(reinterpret_cast<const __m128i*>(table)));
    return reinterpret_cast<Vector>(_mm512_shuffle_epi8(lanes, reinterpret_cast<__m512i>(nibbles)));
  });
}

}  // namespace octopir::kernels
