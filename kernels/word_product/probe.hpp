#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

/// The matrix product of aguilar-gaborit, beside the peak of double-precision multiply-adds.
Probe word_product_probe();

}  // namespace octopir::kernels
