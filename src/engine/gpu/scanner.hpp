// The first stage on a rank's GPU, and the exchange after it.
#pragma once

#include "engine/gpu/gpu.hpp"
#include "engine/scanner.hpp"

namespace octopir {

/// Loads the shard onto the GPU, and joins the group's GPUs with NCCL where it can. Collective; a
/// failure is a SharedError. The database outlives the scanner.
std::unique_ptr<Scanner> gpu_scanner(const Ranks& group, const Profile& profile,
                                     const Database& database, const Gpu& gpu, u64 host_bytes);

}  // namespace octopir
