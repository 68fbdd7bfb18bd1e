#include <immintrin.h>

#include "kernels/spectra/lanes.hpp"
#include "kernels/spectra/variants.hpp"

namespace octopir::kernels {
namespace {

struct Avx2 {
  using Pairs = std::uint64_t __attribute__((vector_size(32)));

  static Pairs product(Pairs a, Pairs b) { return Pairs(_mm256_mul_epu32(__m256i(a), __m256i(b))); }
  static Pairs upper(Pairs a) { return Pairs(_mm256_shuffle_epi32(__m256i(a), 0xF5)); }
};

}  // namespace

const SpectrumVariant kSpectraAvx2 = SpectrumLanes<Avx2>::named("spectra_avx2", Feature::avx2);

}  // namespace octopir::kernels
