// Whether a job runs on GPUs, and which one each rank takes.
#pragma once

#include <optional>

#include "engine/resources.hpp"
#include "mpi/ranks.hpp"
#include "schemes/scheme.hpp"

namespace octopir {

namespace kernels::cuda {
class Device;
}

struct Gpu {
  kernels::cuda::Device* device = nullptr;  ///< on which the scheme's kernels have been checked
  u64 sharers = 1;                          ///< ranks of the job that took it, this one included
  u64 memory_bytes = 0;                     ///< for this rank's shard
};

/// Rank i of a node takes GPU i of those that it can see, and they start again from the first when
/// there are too few. Either all of `job` get one, or none does.
///
/// Collective. With DeviceChoice::cuda, getting none is a SharedError.
std::optional<Gpu> claim_gpu(const Ranks& job, const Scheme& scheme, const Resources& resources);

}  // namespace octopir
