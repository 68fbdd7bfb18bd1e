#include <immintrin.h>

#include "kernels/peak/loops.hpp"

namespace octopir::kernels::peak {

using Block [[gnu::vector_size(16)]] = std::uint32_t;

void round_aesni(std::uint64_t count) {
  chained<Block>(count,
                 [](auto x, auto y) { return Block(_mm_aesenc_si128(__m128i(x), __m128i(y))); });
}

}  // namespace octopir::kernels::peak
