// What a rank needs, from the profile alone.
#pragma once

#include "schemes/profile.hpp"

namespace octopir {

/// The last two are not needed at once, so the peak is the shard, the program and the larger of
/// them. Both count what the set-up leaves on the rank, and the hint that the leader keeps.
struct RankMemory {
  u64 shard_bytes = 0;   ///< or its buffers, if it streams
  u64 answer_bytes = 0;  ///< with the batch's queries and replies, once each
  u64 setup_bytes = 0;   ///< for loading too
};

/// For the leader, which needs the most, of a server of `ranks` ranks on processors. The shards
/// may take `shard_memory_bytes` each, and stream if they need more.
RankMemory rank_memory(const Profile& profile, u64 ranks, u64 batch, u64 threads = 1,
                       u64 shard_memory_bytes = ~u64{0});

}  // namespace octopir
