#pragma once

#include "kernels/spectra/spectra.hpp"

namespace octopir::kernels {

extern const SpectrumVariant kSpectraAvx512f;
extern const SpectrumVariant kSpectraAvx2;
extern const SpectrumVariant kSpectraPortable;

}  // namespace octopir::kernels
