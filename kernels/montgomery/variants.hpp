// The rows of montgomery_kernels(), each defined in the file for its instruction set.
#pragma once

#include "kernels/montgomery/montgomery.hpp"

namespace octopir::kernels {

extern const MontgomeryKernel kMontgomeryIfma;
extern const MontgomeryKernel kMontgomeryAvx512f;
extern const MontgomeryKernel kMontgomeryAvx2;
extern const MontgomeryKernel kMontgomeryPortable;

}  // namespace octopir::kernels
