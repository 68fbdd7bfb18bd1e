#pragma once

#include "kernels/residues/residues.hpp"

namespace octopir::kernels {

extern const ResidueKernels kResiduesAvx512f;
extern const ResidueKernels kResiduesAvx2;
extern const ResidueKernels kResiduesPortable;

}  // namespace octopir::kernels
