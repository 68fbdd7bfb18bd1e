// Eight lanes on the 32-bit multiplier, with limbs short enough that no column carries.
#include <immintrin.h>

#include "kernels/montgomery/tiles.hpp"

namespace octopir::kernels {
namespace {

struct Avx512f {
  using Vector [[gnu::vector_size(64)]] = Limb;
  using Sum = Vector;
  static constexpr std::size_t kTile = 4;
  static constexpr unsigned kLimbBits = 29;
  static constexpr bool kSplit = false;

  static Vector times(Vector a, Vector b) {
    return Vector(_mm512_maskz_mul_epu32(0xFF, __m512i(a), __m512i(b)));
  }
  static void add_product(Sum& sum, Sum& /*next*/, Vector a, Vector b) {
    sum += times(a, b);
    hide(sum);  // or GCC forms all of a tile's products first, and spills them
  }
  static Vector low_product(Sum a, Vector b, Vector mask) { return times(a, b) & mask; }
  static void hide(Vector& value) { asm volatile("" : "+v"(value)); }
};

}  // namespace

constinit const MontgomeryKernel kMontgomeryAvx512f =
    MontgomeryTiles<Avx512f>::kernel("avx512f_8x29", Feature::avx512f);

}  // namespace octopir::kernels
