#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_cyclotomic_probe();

}  // namespace octopir::kernels
