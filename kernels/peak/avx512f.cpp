#include <immintrin.h>

#include "kernels/peak/loops.hpp"

namespace octopir::kernels::peak {

void load_avx512f(std::uint64_t count) { loads(count); }

void shuffle_avx512f(std::uint64_t count) {
  chained<Vector>(
      count, [](auto x, auto y) { return Vector(_mm512_shuffle_epi8(__m512i(x), __m512i(y))); });
}

}  // namespace octopir::kernels::peak
