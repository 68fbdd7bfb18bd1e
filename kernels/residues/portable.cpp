// Four lanes, which the compiler maps to whatever vectors the processor is sure to have.
#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

#include "kernels/residues/table.hpp"
#include "kernels/residues/variants.hpp"

namespace octopir::kernels {
namespace {

using lanes::Count;
using lanes::Word;

struct Portable {
  using Vec = Word __attribute__((vector_size(16)));

  static Vec high_product(Vec a, Vec b) {
#ifdef __SSE2__  // which every x86-64 has, but where compilers do not find the widening product
    const Vec even = Vec(_mm_mul_epu32(__m128i(a), __m128i(b)));
    const Vec odd =
        Vec(_mm_mul_epu32(_mm_srli_epi64(__m128i(a), 32), _mm_srli_epi64(__m128i(b), 32)));
    return __builtin_shufflevector(even, odd, 1, 5, 3, 7);
#elif defined(__wasm_simd128__)  // likewise
    const Vec low = Vec(wasm_u64x2_extmul_low_u32x4(v128_t(a), v128_t(b)));
    const Vec high = Vec(wasm_u64x2_extmul_high_u32x4(v128_t(a), v128_t(b)));
    return __builtin_shufflevector(low, high, 1, 3, 5, 7);
#else
    using Doubled = std::uint64_t __attribute__((vector_size(32)));
    const Doubled product =
        __builtin_convertvector(a, Doubled) * __builtin_convertvector(b, Doubled);
    return __builtin_convertvector(product >> 32, Vec);
#endif
  }

  template <Count kWords>
  static Vec repeat(const Word* words) {
    return Vec{words[0], words[1 % kWords], words[2 % kWords], words[3 % kWords]};
  }
};

}  // namespace

const ResidueKernels kResiduesPortable = lanes::Table<Portable>::named("portable", Feature::none);

}  // namespace octopir::kernels
