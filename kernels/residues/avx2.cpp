#include <immintrin.h>

#include "kernels/residues/table.hpp"
#include "kernels/residues/variants.hpp"

namespace octopir::kernels {
namespace {

using lanes::Count;
using lanes::Word;

struct Avx2 {
  using Vec = Word __attribute__((vector_size(32)));

  static Vec high_product(Vec a, Vec b) {
    const auto odd_lanes = [](__m256i v) { return _mm256_shuffle_epi32(v, 0xF5); };
    const __m256i even = _mm256_mul_epu32(__m256i(a), __m256i(b));
    const __m256i odd = _mm256_mul_epu32(odd_lanes(__m256i(a)), odd_lanes(__m256i(b)));
    return Vec(_mm256_blend_epi32(odd_lanes(even), odd, 0xAA));
  }

  template <Count kWords>
  static Vec repeat(const Word* words) {
    if constexpr (kWords == 1) return Vec{} + *words;
    if constexpr (kWords == 2) return Vec(_mm256_broadcastq_epi64(_mm_loadu_si64(words)));
    if constexpr (kWords == 4) {
      const auto* four = reinterpret_cast<const __m128i*>(words);
      return Vec(_mm256_broadcastsi128_si256(_mm_loadu_si128(four)));
    }
    return Vec(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(words)));
  }
};

}  // namespace

const ResidueKernels kResiduesAvx2 = lanes::Table<Avx2>::named("avx2", Feature::avx2);

}  // namespace octopir::kernels
