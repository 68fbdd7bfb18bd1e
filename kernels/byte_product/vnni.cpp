#include <immintrin.h>

#include "kernels/byte_product/lanes.hpp"
#include "kernels/byte_product/variants.hpp"

namespace octopir::kernels {
namespace {

struct Vnni {
  using Words = std::uint32_t __attribute__((vector_size(64)));
  using Halves = std::uint16_t __attribute__((vector_size(64)));
  static constexpr std::uint64_t kVectorsAtOnce = 2;

  static Words add_pairs(Words sums, Words a, Words b) {
    return Words(_mm512_dpwssd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
  }
};

}  // namespace

const ByteProductVariant kByteProductVnni =
    ByteProductLanes<Vnni>::named("bytes_vnni", Feature::vnni, /*packed_from=*/8);

}  // namespace octopir::kernels
