#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

/// The number-theoretic transform, and the arithmetic on residues around it.
Probe ntt_probe();

}  // namespace octopir::kernels
