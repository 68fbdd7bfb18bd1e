#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe scan_probe();

}  // namespace octopir::kernels
