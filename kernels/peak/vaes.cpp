#include <immintrin.h>

#include "kernels/peak/loops.hpp"

namespace octopir::kernels::peak {

void round_vaes(std::uint64_t count) {
  chained<Vector>(
      count, [](auto x, auto y) { return Vector(_mm512_aesenc_epi128(__m512i(x), __m512i(y))); });
}

}  // namespace octopir::kernels::peak
