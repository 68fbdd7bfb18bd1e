// The product of kernels/spectra/spectra.hpp, on a GPU.
#pragma once

#include "kernels/runtime/cuda/device.hpp"
#include "kernels/spectra/gpu_kernels.hpp"
#include "kernels/spectra/spectra.hpp"

namespace octopir::kernels::cuda {

inline constexpr const char* kSpectrumProductName = "cuda_spectra";

/// Each vector's `factors` are on the host. The matrix is on the device, aligned to 16 as its
/// stride is, and so are the vectors' sums, end to end.
void spectrum_product(Device& device, const SpectrumMatrix& matrix,
                      std::span<const std::uint32_t* const> factors, std::uint32_t* sums);

/// Covers gpu_kernels.hpp.
std::vector<Check> check_spectra(Device& device);

}  // namespace octopir::kernels::cuda
