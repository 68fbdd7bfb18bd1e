// Eight lanes of 52-bit limbs. Tiles of five fit the 20, 40 and 60 limbs of the usual moduli.
#include <immintrin.h>

#include "kernels/montgomery/tiles.hpp"

namespace octopir::kernels {
namespace {

struct Ifma {
  using Vector [[gnu::vector_size(64)]] = Limb;
  using Sum = Vector;
  static constexpr std::size_t kTile = 5;
  static constexpr unsigned kLimbBits = 52;
  static constexpr bool kSplit = true;

  static void add_product(Sum& sum, Sum& next, Vector a, Vector b) {
    sum = Sum(_mm512_madd52lo_epu64(__m512i(sum), __m512i(a), __m512i(b)));
    next = Sum(_mm512_madd52hi_epu64(__m512i(next), __m512i(a), __m512i(b)));
  }
  static Vector low_product(Sum a, Vector b, Vector /*mask*/) {
    return Vector(_mm512_madd52lo_epu64(_mm512_setzero_si512(), __m512i(a), __m512i(b)));
  }
  static void hide(Vector& value) { asm volatile("" : "+v"(value)); }
};

}  // namespace

constinit const MontgomeryKernel kMontgomeryIfma =
    MontgomeryTiles<Ifma>::kernel("ifma_8x52", Feature::ifma);

}  // namespace octopir::kernels
