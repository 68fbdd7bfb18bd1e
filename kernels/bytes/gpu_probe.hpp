#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_read_probe();

}  // namespace octopir::kernels
