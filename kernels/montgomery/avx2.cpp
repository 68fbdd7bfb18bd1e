// Four lanes on the 32-bit multiplier. A tile of four and its columns fill the 16 registers.
#include <immintrin.h>

#include "kernels/montgomery/tiles.hpp"

namespace octopir::kernels {
namespace {

struct Avx2 {
  using Vector [[gnu::vector_size(32)]] = Limb;
  using Sum = Vector;
  static constexpr std::size_t kTile = 4;
  static constexpr unsigned kLimbBits = 29;
  static constexpr bool kSplit = false;

  static Vector times(Vector a, Vector b) {
    return Vector(_mm256_mul_epu32(__m256i(a), __m256i(b)));
  }
  static void add_product(Sum& sum, Sum& /*next*/, Vector a, Vector b) {
    sum += times(a, b);
    hide(sum);  // or GCC forms all of a tile's products first, and spills them
  }
  static Vector low_product(Sum a, Vector b, Vector mask) { return times(a, b) & mask; }
  static void hide(Vector& value) { asm volatile("" : "+v"(value)); }
};

}  // namespace

constinit const MontgomeryKernel kMontgomeryAvx2 =
    MontgomeryTiles<Avx2>::kernel("avx2_4x29", Feature::avx2);

}  // namespace octopir::kernels
