#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_comb_probe();

}  // namespace octopir::kernels
