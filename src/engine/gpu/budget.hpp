// How a rank divides its part of a GPU's memory.
#pragma once

#include "engine/gpu/gpu.hpp"
#include "schemes/device_server.hpp"

namespace octopir {

/// The work comes first. Then comes what the set-up leaves, whole or not at all, and the shard has
/// the rest.
struct DeviceBudget {
  u64 working_bytes = 0;
  u64 prepared_bytes = 0;
  u64 shard_bytes = 0;
};

/// For `rank` of a server of `ranks`.
DeviceBudget device_budget(const Profile& profile, const DeviceServer& server, const Gpu& gpu,
                           u64 rank, u64 ranks);

}  // namespace octopir
