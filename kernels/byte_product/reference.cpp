#include "kernels/byte_product/byte_product.hpp"

namespace octopir::kernels {

void byte_product_ref(const ByteMatrix& matrix, const ProductVectors& vectors) {
  for (std::uint64_t q = 0; q < vectors.count; ++q) {
    for (std::uint64_t r = 0; r < matrix.rows; ++r) {
      const std::uint32_t factor = vectors.factors[q * vectors.factor_stride + r];
      for (std::uint64_t c = 0; c < matrix.columns; ++c) {
        vectors.sums[q * vectors.sum_stride + c] += factor * matrix.bytes[r * matrix.stride + c];
      }
    }
  }
}

}  // namespace octopir::kernels
