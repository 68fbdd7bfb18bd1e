#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_dpf_probe();

}  // namespace octopir::kernels
