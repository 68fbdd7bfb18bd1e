#include <immintrin.h>

#include "kernels/byte_product/lanes.hpp"
#include "kernels/byte_product/variants.hpp"

namespace octopir::kernels {
namespace {

struct Avx512f {
  using Words = std::uint32_t __attribute__((vector_size(64)));
  using Halves = std::uint16_t __attribute__((vector_size(64)));
  static constexpr std::uint64_t kVectorsAtOnce = 2;

  static Words add_pairs(Words sums, Words a, Words b) {
    return sums + Words(_mm512_madd_epi16(__m512i(a), __m512i(b)));
  }
};

}  // namespace

const ByteProductVariant kByteProductAvx512f =
    ByteProductLanes<Avx512f>::named("bytes_avx512f", Feature::avx512f, /*packed_from=*/8);

}  // namespace octopir::kernels
