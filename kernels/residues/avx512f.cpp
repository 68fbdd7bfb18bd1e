#include <immintrin.h>

#include "kernels/residues/table.hpp"
#include "kernels/residues/variants.hpp"

namespace octopir::kernels {
namespace {

using lanes::Count;
using lanes::Word;

// Intrinsics with a full mask compile as their plain forms do, which GCC 12 wrongly warns of.
struct Avx512f {
  using Vec = Word __attribute__((vector_size(64)));

  static Vec high_product(Vec a, Vec b) {
    const auto odd_lanes = [](Vec v) {
      return _mm512_maskz_shuffle_epi32(0xFFFF, __m512i(v), _MM_PERM_DDBB);
    };
    const __m512i even = _mm512_maskz_mul_epu32(0xFF, __m512i(a), __m512i(b));
    const __m512i odd = _mm512_maskz_mul_epu32(0xFF, odd_lanes(a), odd_lanes(b));
    return Vec(_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB));
  }

  template <Count kWords>
  static Vec repeat(const Word* words) {
    if constexpr (kWords == 1) return Vec{} + *words;
    if constexpr (kWords == 2)
      return Vec(_mm512_maskz_broadcastq_epi64(0xFF, _mm_loadu_si64(words)));
    if constexpr (kWords == 4) {
      return Vec(_mm512_maskz_broadcast_i32x4(0xFFFF, _mm_loadu_epi32(words)));
    }
    if constexpr (kWords == 8) {
      return Vec(_mm512_maskz_broadcast_i32x8(0xFFFF, _mm256_loadu_epi32(words)));
    }
    return Vec(_mm512_loadu_si512(words));
  }
};

}  // namespace

const ResidueKernels kResiduesAvx512f = lanes::Table<Avx512f>::named("avx512f", Feature::avx512f);

}  // namespace octopir::kernels
