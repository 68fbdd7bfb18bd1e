// The kernel behind cuda::spectrum_product, and those that follow it. Pointers are to the device.
#pragma once

#include "kernels/ring/gpu_kernels.hpp"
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

/// into += from, for `count` spectra of residues.
OCTOPIR_CU void add_spectra(Device& device, const std::uint32_t* from, std::uint32_t* into,
                            std::uint64_t count);

/// Rounds each coefficient of `count` spectra to the nearest multiple of the prime / 2^bits, and
/// lays those numbers of `bits` < 32 end to end, from the lowest bit of the first word.
OCTOPIR_CU void pack_coefficients(Device& device, const WideRing& ring,
                                  const std::uint32_t* spectra, std::uint64_t count,
                                  std::uint32_t bits, std::uint32_t* out);

}  // namespace octopir::kernels::cuda
