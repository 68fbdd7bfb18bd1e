#include "model/sizing.hpp"

#include <cmath>

#include "base/text.hpp"

namespace octopir::model {
namespace {

constexpr u64 kLargestPlannedBatch = 256;
constexpr double kMostReplicas = 1e6;

u64 next_size(u64 ranks, u64 ranks_per_node) {
  return ranks < ranks_per_node ? ranks + 1 : round_up(ranks + ranks / 100 + 1, ranks_per_node);
}

std::vector<u64> batches_to_try(const Scenario& scenario) {
  if (scenario.batch || !scenario.targets.lookups_per_second) return {scenario.batch.value_or(1)};
  std::vector<u64> batches;
  for (u64 batch = 1; batch <= kLargestPlannedBatch; batch *= 2) batches.push_back(batch);
  return batches;
}

/// Adds the replicas that the rate needs, or says that no number will do. A lookup finds a pass
/// under way as often as its replica is busy, and is then taken to wait for all of that pass.
bool replicate(Cluster& cluster, const Targets& targets) {
  const double pass = cluster.pass_seconds;
  if (targets.seconds && pass > *targets.seconds) return false;
  if (!targets.lookups_per_second) return true;
  const double busy = *targets.lookups_per_second * pass / real(cluster.batch);
  const double busiest = targets.seconds ? std::min(*targets.seconds / pass - 1, 1.0) : 1;
  if (busy > busiest * kMostReplicas) return false;
  const double replicas = std::max(std::ceil(busy / busiest), 1.0);
  cluster.replicas = static_cast<u64>(replicas);
  cluster.wait_seconds = pass * busy / replicas;
  return true;
}

}  // namespace

Sizing size_cluster(const ServerModel& server, const Scenario& scenario) {
  const std::vector<u64> batches = batches_to_try(scenario);
  const u64 per_node = server.ranks_per_node();
  std::optional<Cluster> best;
  const auto improves = [&](u64 ranks) { return !best || ranks < best->ranks * best->replicas; };
  double quickest = std::numeric_limits<double>::infinity();
  bool lacks_memory = false;

  for (u64 ranks = 1; ranks <= kMostServerRanks && improves(ranks);
       ranks = next_size(ranks, per_node)) {
    const Split split = server.split(ranks);
    for (const u64 batch : batches) {
      Cluster cluster{.ranks = ranks,
                      .nodes = server.nodes_for(ranks),
                      .batch = batch,
                      .pass_seconds = server.pass_seconds(split, batch)};
      quickest = std::min(quickest, cluster.pass_seconds);
      if (!replicate(cluster, scenario.targets) || !improves(ranks * cluster.replicas)) continue;
      if (cluster.replicas > 1 && ranks < per_node) continue;  // a replica has its nodes to itself
      if (!server.fits(split, batch)) {
        lacks_memory = true;
        break;
      }
      cluster.rank_bytes = server.rank_bytes(split, batch);
      best = cluster;
    }
  }

  if (best) return {best};
  const std::string most = counted(kMostServerRanks, "rank");
  if (lacks_memory) {
    return {.obstacle = fmt::format("wherever it is quick enough, on up to {}, a rank needs more "
                                    "than its share of a node's memory",
                                    most)};
  }
  const std::optional<double> limit = scenario.targets.seconds;
  if (limit && quickest > *limit) {
    return {.obstacle = fmt::format("its quickest pass, on up to {}, takes {}", most,
                                    human_seconds(quickest))};
  }
  return {.obstacle = "the rate would take more than a million replicas"};
}

}  // namespace octopir::model
