#include <immintrin.h>

#include "kernels/peak/loops.hpp"

namespace octopir::kernels::peak {

void galois_gfni(std::uint64_t count) {
  chained<Vector>(
      count, [](auto x, auto y) { return Vector(_mm512_gf2p8mul_epi8(__m512i(x), __m512i(y))); });
}

}  // namespace octopir::kernels::peak
