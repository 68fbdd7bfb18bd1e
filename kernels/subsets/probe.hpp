// The products of subsets, which are the answer of Kushilevitz and Ostrovsky's scheme.
#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe subsets_probe();

}  // namespace octopir::kernels
