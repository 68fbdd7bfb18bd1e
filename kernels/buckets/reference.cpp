#include "kernels/buckets/buckets.hpp"
#include "kernels/scan/gf256.hpp"

namespace octopir::kernels {

void add_to_buckets_ref(const BucketTile& tile, std::span<std::uint8_t> sums) {
  for (std::uint64_t i = 0; i < tile.terms.size(); ++i) {
    const std::uint64_t row = tile.terms[i] >> 8;
    const auto factor = static_cast<std::uint8_t>(tile.terms[i]);
    for (std::uint64_t column = 0; factor != 0 && column < tile.row_bytes; ++column) {
      sums[i % tile.buckets * tile.row_bytes + column] ^=
          gf256_product(tile.bytes[row * tile.pitch + column], factor);
    }
  }
}

}  // namespace octopir::kernels
