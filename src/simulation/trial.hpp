// One pass of one server on a simulated cluster: what is asked, and how long its work takes.
#pragma once

#include "config/settings.hpp"
#include "engine/split.hpp"

namespace octopir::simulation {

struct Trial {
  /// Refuses a key that is missing, unknown or out of range.
  explicit Trial(const Settings& settings);

  /// Of a stage on this rank, for the whole batch.
  double seconds_of(u64 stage, u64 rank) const;

  Profile profile;
  Split split;
  u64 batch = 1;
  bool overlaps = false;  ///< the batch came during the last scan, and the next comes during this

  std::string platform;  ///< SimGrid's file, as the deck names it
  u64 node_ranks = 1;
  double message_seconds = 0;  ///< of a core's time, to start sending one and again to receive it

  // In bytes a second. The node's rate caps what its ranks read together.
  double node_rate = 0;
  double scan_rate = 0;
  double copy_rate = 0;
  double join_rate = 0;
  double read_fraction = 1;  ///< of the shard, that a pass reads
};

}  // namespace octopir::simulation
