// What a rank may use to answer queries, from the [run] section of a deck.
#pragma once

#include <optional>

#include "base/bytes.hpp"

namespace octopir {

class Settings;
struct Profile;
struct World;

inline constexpr u64 kMaxThreads = 4096;

enum class DeviceChoice { cpu, cuda, automatic };

struct Resources {
  u64 memory_bytes = 0;        ///< for the shard
  bool memory_capped = false;  ///< by the deck
  u64 threads = 1;
  DeviceChoice device = DeviceChoice::cpu;
  std::optional<u64> gpu_memory_bytes;  ///< for the shard, if the deck says
  u64 batch = 1;                        ///< the queries in a pass, for which a GPU keeps room
};

/// The threads that each rank will really have.
u64 threads_in(const Settings& settings, const World& world);

/// For a server of `ranks` ranks.
Resources resources_in(const Settings& settings, const World& world, const Profile& profile,
                       u64 ranks);

/// Sets the number of OpenMP threads, and returns whether they have too few cores, which it warns
/// of. Collective.
bool use_threads(const Resources& resources, const World& world);

/// The size of the largest shard of a server of `ranks` ranks.
u64 shard_bytes(const Profile& profile, u64 ranks);

}  // namespace octopir
