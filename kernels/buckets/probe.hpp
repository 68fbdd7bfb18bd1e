#pragma once

#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

Probe buckets_probe();
Probe gpu_buckets_probe();

}  // namespace octopir::kernels
