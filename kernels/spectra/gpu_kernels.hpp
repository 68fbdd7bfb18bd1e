// The kernel behind cuda::spectrum_product.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"

namespace octopir::kernels::cuda {

/// The vectors that share one read of the matrix.
inline constexpr std::uint64_t kSpectrumVectorsAtOnce = 4;

/// The operands of spectra.hpp, all on the device and aligned to 16, as the stride is.
struct SpectrumOperands {
  const std::uint8_t* matrix;
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t stride;
  const std::uint32_t* factors;  ///< of each vector, end to end
  std::uint32_t* sums;           ///< likewise
};

/// For 1 to kSpectrumVectorsAtOnce vectors.
OCTOPIR_CU void multiply_spectra(Device& device, const SpectrumOperands& operands,
                                 std::uint64_t vectors);

}  // namespace octopir::kernels::cuda
