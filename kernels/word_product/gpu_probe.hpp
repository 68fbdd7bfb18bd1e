#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe gpu_word_product_probe();

}  // namespace octopir::kernels
