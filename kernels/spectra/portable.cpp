// Two lanes, which the compiler maps to whatever vectors the processor is sure to have.
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "kernels/spectra/lanes.hpp"
#include "kernels/spectra/variants.hpp"

namespace octopir::kernels {
namespace {

struct Portable {
  using Pairs = std::uint64_t __attribute__((vector_size(16)));

#ifdef __SSE2__  // which every x86-64 has, but where compilers do not find the widening product
  static Pairs product(Pairs a, Pairs b) { return Pairs(_mm_mul_epu32(__m128i(a), __m128i(b))); }
  static Pairs upper(Pairs a) { return Pairs(_mm_shuffle_epi32(__m128i(a), 0xF5)); }
#else
  static Pairs product(Pairs a, Pairs b) { return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF); }
  static Pairs upper(Pairs a) { return a >> 32; }
#endif
};

}  // namespace

const SpectrumVariant kSpectraPortable =
    SpectrumLanes<Portable>::named("spectra_portable", Feature::none);

}  // namespace octopir::kernels
