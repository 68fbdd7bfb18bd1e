#include <immintrin.h>

#include "kernels/spectra/lanes.hpp"
#include "kernels/spectra/variants.hpp"

namespace octopir::kernels {
namespace {

// Intrinsics with a full mask compile as their plain forms do, which GCC 12 wrongly warns of.
struct Avx512f {
  using Pairs = std::uint64_t __attribute__((vector_size(64)));

  static Pairs product(Pairs a, Pairs b) {
    return Pairs(_mm512_maskz_mul_epu32(0xFF, __m512i(a), __m512i(b)));
  }
  static Pairs upper(Pairs a) {
    return Pairs(_mm512_maskz_shuffle_epi32(0xFFFF, __m512i(a), _MM_PERM_DDBB));
  }
};

}  // namespace

const SpectrumVariant kSpectraAvx512f =
    SpectrumLanes<Avx512f>::named("spectra_avx512f", Feature::avx512f);

}  // namespace octopir::kernels
