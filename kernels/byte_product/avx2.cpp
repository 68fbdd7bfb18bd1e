#include <immintrin.h>

#include "kernels/byte_product/lanes.hpp"
#include "kernels/byte_product/variants.hpp"

namespace octopir::kernels {
namespace {

struct Avx2 {
  using Words = std::uint32_t __attribute__((vector_size(32)));
  using Halves = std::uint16_t __attribute__((vector_size(32)));
  static constexpr std::uint64_t kVectorsAtOnce = 1;

  static Words add_pairs(Words sums, Words a, Words b) {
    return sums + Words(_mm256_madd_epi16(__m256i(a), __m256i(b)));
  }
};

}  // namespace

const ByteProductVariant kByteProductAvx2 =
    ByteProductLanes<Avx2>::named("bytes_avx2", Feature::avx2, /*packed_from=*/16);

}  // namespace octopir::kernels
