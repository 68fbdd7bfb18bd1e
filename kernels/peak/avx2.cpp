#include <immintrin.h>

#include "kernels/peak/loops.hpp"

namespace octopir::kernels::peak {

void load_avx2(std::uint64_t count) { loads(count); }

void shuffle_avx2(std::uint64_t count) {
  chained<Vector>(
      count, [](auto x, auto y) { return Vector(_mm256_shuffle_epi8(__m256i(x), __m256i(y))); });
}

}  // namespace octopir::kernels::peak
