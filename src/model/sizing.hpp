// The smallest cluster that meets a scenario's targets with one scheme.
#pragma once

#include "model/server.hpp"

namespace octopir::model {

/// A server of more ranks than this is not considered.
inline constexpr u64 kMostServerRanks = 65536;

/// What each of a scheme's servers needs. A replica is a job of its own, with the whole database.
struct Cluster {
  u64 ranks = 0;  ///< of a replica
  u64 nodes = 0;  ///< likewise
  u64 replicas = 1;
  u64 batch = 1;
  double pass_seconds = 0;
  double wait_seconds = 0;  ///< for the pass that is under way, at the target's rate
  u64 rank_bytes = 0;

  double lookups_per_second() const { return real(replicas * batch) / pass_seconds; }
};

struct Sizing {
  std::optional<Cluster> cluster;
  std::string obstacle;  ///< why there is none
};

/// With the fewest ranks, to within 1%. Beyond one node, a replica has whole nodes.
Sizing size_cluster(const ServerModel& server, const Scenario& scenario);

}  // namespace octopir::model
