#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe read_probe();

}  // namespace octopir::kernels
