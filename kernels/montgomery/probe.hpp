// The Montgomery products and the comb that is built on them.
#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe montgomery_probe();

}  // namespace octopir::kernels
