#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_scan_probe();

}  // namespace octopir::kernels
