#include <immintrin.h>

#include "kernels/peak/loops.hpp"

namespace octopir::kernels::peak {

void product_ifma(std::uint64_t count) {
  chained<Vector>(count, [](auto x, auto y) {
    return Vector(_mm512_madd52lo_epu64(__m512i(x), __m512i(y), __m512i(y)));
  });
}

}  // namespace octopir::kernels::peak
