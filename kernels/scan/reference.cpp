#include "kernels/scan/gf256.hpp"
#include "kernels/scan/scan.hpp"

namespace octopir::kernels {

RowSums scan_ref(Field field, std::uint64_t row_bytes, const ScanTile& tile) {
  RowSums sums;
  for (const std::uint8_t* factors : tile.factors) {
    std::vector<std::uint8_t>& sum = sums.emplace_back(row_bytes);
    for (std::uint64_t row = 0; row < tile.rows; ++row) {
      const std::uint64_t i = tile.first_factor + row;
      const std::uint8_t factor = field == Field::gf2 ? factors[i / 8] >> i % 8 & 1 : factors[i];
      for (std::uint64_t column = 0; column < row_bytes; ++column) {
        sum[column] ^= gf256_product(tile.bytes[row * row_bytes + column], factor);
      }
    }
  }
  return sums;
}

}  // namespace octopir::kernels
