#include <cstring>

#include "kernels/spectra/spectra.hpp"

namespace octopir::kernels {

void spectrum_product_ref(const SpectrumMatrix& matrix, const SpectrumVector& vector) {
  for (std::uint64_t r = 0; r < matrix.rows; ++r) {
    for (std::uint64_t i = 0; i < matrix.columns * kSpectrumWords; ++i) {
      std::uint32_t word = 0;
      std::memcpy(&word, matrix.bytes + r * matrix.stride + 4 * i, 4);
      const std::uint64_t factor = vector.factors[r * kSpectrumWords + i % kSpectrumWords];
      vector.sums[i] =
          static_cast<std::uint32_t>((vector.sums[i] + factor * word) % kSpectrumPrime);
    }
  }
}

}  // namespace octopir::kernels
