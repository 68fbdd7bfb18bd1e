#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_ring_probe();

}  // namespace octopir::kernels
