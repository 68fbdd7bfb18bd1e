// One lane, with limbs short enough that a column's sum fits two words.
#include "kernels/montgomery/tiles.hpp"

namespace octopir::kernels {
namespace {

struct Portable {
  using Vector = Limb;
  using Sum = __uint128_t;
  static constexpr std::size_t kTile = 2;
  static constexpr unsigned kLimbBits = 61;
  static constexpr bool kSplit = false;

  static void add_product(Sum& sum, Sum& /*next*/, Vector a, Vector b) { sum += Sum{a} * b; }
  static Vector low_product(Sum a, Vector b, Vector mask) {
    return static_cast<Limb>(a) * b & mask;
  }
  static void hide(Vector& value) { asm volatile("" : "+r"(value)); }
};

}  // namespace

constinit const MontgomeryKernel kMontgomeryPortable =
    MontgomeryTiles<Portable>::kernel("portable_1x61", Feature::none);

}  // namespace octopir::kernels
