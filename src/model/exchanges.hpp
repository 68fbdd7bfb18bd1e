// The time that a pass spends moving bytes between ranks, in the pattern of engine/routing.
#pragma once

#include "engine/split.hpp"

namespace octopir::model {

/// Each node has one link, which its ranks share, into a network that does not block.
struct Fabric {
  u64 ranks_per_node = 1;
  double gbits = 0;
  double latency_seconds = 0;
};

/// From the leader's `queries` to their replies. None of it is taken to overlap the scan.
double exchange_seconds(const Profile& profile, const Split& split, double queries,
                        const Fabric& fabric);

}  // namespace octopir::model
