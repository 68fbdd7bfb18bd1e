// One case of a deck, checked: if it can be made, it can be run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpi/world.hpp"
#include "schemes/batches.hpp"
#include "study/deployment.hpp"
#include "study/sources.hpp"
#include "study/targets.hpp"

namespace octopir {

inline constexpr u64 kMaxBatch = 4096;
inline constexpr u64 kMaxRepeats = u64{1} << 20;

struct Case {
  OpenDatabase source;
  Scheme scheme;
  Placement placement;
  DeploymentOptions deployment;

  u64 lookups = 1;
  std::vector<Target> targets;   ///< on rank 0 alone
  std::optional<u64> max_bytes;  ///< that all of them have

  u64 batch = 1;
  bool together = false;  ///< a batch is one client's list, and not a lookup from each of many
  u64 repeat = 1;
  u64 warmup = 0;

  const Database& database() const { return *source.database; }
  const Resources& resources() const { return deployment.resources; }

  /// What each server gets in a pass of `count` lookups.
  Batching batching(u64 count) const;

  /// What the traffic is stated for: one query, or if the lookups go together, a whole batch.
  Batching stated_batch() const;

  /// Of the largest shard.
  u64 shard_bytes() const {
    return octopir::shard_bytes(scheme.profile, placement.ranks_per_server());
  }
};

/// From checked_settings. Collective; a refusal is a SharedError. A case made for other `ranks`
/// than the world's can be described, but not run.
Case make_case(const Settings& settings, const World& world, OpenDatabase source,
               std::optional<u64> ranks = {});

/// The same for one client's `targets`, on rank 0, in place of the deck's [query].
Case make_case_for(std::vector<Target> targets, const Settings& settings, const World& world,
                   OpenDatabase source);

}  // namespace octopir
