#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_spectra_probe();

}  // namespace octopir::kernels
