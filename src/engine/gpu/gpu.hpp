// Whether a job runs on GPUs, and which one each rank takes.
#pragma once

#include <optional>
#include <string>
#include <utility>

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
  u64 memory_bytes = 0;                     ///< this rank's part of what is free, or the deck's cap
  bool capped = false;  ///< then it is for the shard and the set-up's result alone
  u64 batch = 1;        ///< the most queries that a pass is expected to have
};

/// The ranks of a node take the GPUs that they can see in turn, and each one of its own NUMA node
/// if it can. Either all of `job` get one, or none does.
///
/// Collective. With DeviceChoice::cuda, getting none is a SharedError.
std::optional<Gpu> claim_gpu(const Ranks& job, const Scheme& scheme, const Resources& resources);

/// Keeps a note from being repeated: the cases of a sweep mostly have the same to say.
class Bulletin {
 public:
  bool is_news(const std::string& message) { return std::exchange(last_, message) != message; }

 private:
  std::string last_;
};

}  // namespace octopir
