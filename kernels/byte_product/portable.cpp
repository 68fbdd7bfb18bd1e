#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "kernels/byte_product/lanes.hpp"
#include "kernels/byte_product/variants.hpp"

namespace octopir::kernels {
namespace {

struct Portable {
  using Words = std::uint32_t __attribute__((vector_size(16)));
  using Halves = std::uint16_t __attribute__((vector_size(16)));
  static constexpr std::uint64_t kVectorsAtOnce = 1;

  static Words add_pairs(Words sums, Words a, Words b) {
#ifdef __SSE2__
    return sums + Words(_mm_madd_epi16(__m128i(a), __m128i(b)));
#else
    using Signed = std::int32_t __attribute__((vector_size(16)));
    const auto upper = [](Words words) { return Words(Signed(words) >> 16); };
    return sums + upper(a) * upper(b) + upper(a << 16) * upper(b << 16);
#endif
  }
};

}  // namespace

const ByteProductVariant kByteProductPortable =
    ByteProductLanes<Portable>::named("bytes_portable", Feature::none, /*packed_from=*/4);

}  // namespace octopir::kernels
