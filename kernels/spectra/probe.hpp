#pragma once

#include <functional>

#include "kernels/probe/probe.hpp"
#include "kernels/spectra/spectra.hpp"

namespace octopir::kernels {

inline constexpr const char* kSpectrumProduct = "spectrum product";

Probe spectra_probe();

using SpectrumProduct = std::function<void(const SpectrumMatrix&, std::span<const SpectrumVector>)>;

/// Holds `product` against the reference, on the cases that processors and GPUs share. The matrix's
/// stride is a multiple of 16.
Check check_spectrum_product(std::string_view variant, const SpectrumProduct& product);

}  // namespace octopir::kernels
