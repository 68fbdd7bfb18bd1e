#include "kernels/spectra/spectra.hpp"

#include <algorithm>
#include <array>

#include "kernels/spectra/variants.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;

/// A panel's sums stay in the second-level cache while the rows pass. So do a call's 256 KiB of the
/// matrix, for the other vectors of a batch.
constexpr uint64_t kPanelColumns = 4;

}  // namespace

std::span<const SpectrumVariant> spectrum_variants() {
  static const std::array variants{
#ifdef __x86_64__
      kSpectraAvx512f,
      kSpectraAvx2,
#endif
      kSpectraPortable,
  };
  return variants;
}

void spectrum_product(const SpectrumMatrix& matrix, std::span<const SpectrumVector> vectors,
                      const SpectrumVariant& variant) {
#pragma omp parallel for schedule(static)
  for (uint64_t c = 0; c < matrix.columns; c += kPanelColumns) {
    for (uint64_t r = 0; r < matrix.rows; r += SpectrumVariant::kMostRows) {
      const SpectrumMatrix block{matrix.bytes + r * matrix.stride + c * kSpectrumBytes,
                                 std::min(SpectrumVariant::kMostRows, matrix.rows - r),
                                 std::min(kPanelColumns, matrix.columns - c), matrix.stride};
      for (const SpectrumVector& vector : vectors) {
        variant.multiply_add(
            block, {vector.factors + r * kSpectrumWords, vector.sums + c * kSpectrumWords});
      }
    }
  }
}

}  // namespace octopir::kernels
