#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe dpf_probe();

}  // namespace octopir::kernels
