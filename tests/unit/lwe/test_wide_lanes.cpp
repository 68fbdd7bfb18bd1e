// The byte product's shuffles for 64-byte vectors, on a processor that need not have any.
#pragma GCC diagnostic ignored "-Wpsabi"

#include <gtest/gtest.h>

#include "kernels/byte_product/lanes.hpp"
#include "kernels/byte_product/probe.hpp"

namespace octopir::kernels {
namespace {

struct Wide {
  using Words = std::uint32_t __attribute__((vector_size(64)));
  using Halves = std::uint16_t __attribute__((vector_size(64)));
  static constexpr std::uint64_t kVectorsAtOnce = 2;

  [[gnu::noinline]] static Words add_pairs(const Words& before, const Words& a, const Words& b) {
    Words sums = before;
    for (int i = 0; i < 32; ++i) {
      const auto half = [i](const Words& words) {
        return static_cast<std::int16_t>(words[i / 2] >> i % 2 * 16);
      };
      sums[i / 2] += static_cast<std::uint32_t>(half(a) * half(b));
    }
    return sums;
  }
};

TEST(ByteProduct, MatchesItsReferenceInTheShapeOfAvx512) {
  EXPECT_EQ(check_byte_product(ByteProductLanes<Wide>::named("wide", Feature::none, 8)).failure,
            "");
}

}  // namespace
}  // namespace octopir::kernels
