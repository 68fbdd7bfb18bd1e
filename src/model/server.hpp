// One server of one scheme on the scenario's nodes: how long its pass takes, and what it holds.
#pragma once

#include "engine/split.hpp"
#include "model/rates.hpp"
#include "model/scenario.hpp"
#include "schemes/batches.hpp"

namespace octopir::model {

/// Every shard is taken to be in memory. The arguments outlive this.
class ServerModel {
 public:
  ServerModel(const Profile& profile, const Rates& rates, const Scenario& scenario);

  /// What one lookup sends to each server.
  const Batching& lookup() const { return lookup_; }

  bool on_gpus() const { return on_gpus_; }
  u64 ranks_per_node() const;
  u64 nodes_for(u64 ranks) const { return ceil_div(ranks, ranks_per_node()); }

  Split split(u64 ranks) const;
  u64 shard_bytes(const Split& split) const;

  /// Of the slowest rank, with the exchanges, for a batch of lookups.
  double pass_seconds(const Split& split, u64 batch) const;

  double setup_seconds(const Split& split) const;

  /// The most that a rank takes of its node's memory.
  u64 rank_bytes(const Split& split, u64 batch) const;

  /// Whether the shards stay in memory under a run's default limits, with room for the rest.
  bool fits(const Split& split, u64 batch) const;

 private:
  double scan_seconds(const Split& split, double queries) const;
  double later_seconds(const Split& split, double queries) const;

  /// Of a rank's scan of `bytes` for so many queries. It takes `calibrated` seconds for one, where
  /// the schemes were calibrated.
  double kernel_seconds(const Split& split, double bytes, double queries, double calibrated) const;

  /// A rank's seconds for a unit of the scheme's work.
  double rate(Phase phase, double bytes) const;

  double share(const Split& split) const;
  double node_share_bytes(const Split& split) const;
  u64 threads() const;
  u64 ranks_on_a_node(const Split& split) const {
    return std::min(split.ranks(), ranks_per_node());
  }

  const Profile& profile_;
  const Rates& rates_;
  const Scenario& scenario_;
  Batching lookup_;
  std::optional<Scan> scan_;
  bool on_gpus_;
};

}  // namespace octopir::model
