#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_byte_product_probe();

}  // namespace octopir::kernels
