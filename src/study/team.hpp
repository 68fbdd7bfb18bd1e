// The ranks of a job that run one case, while the others sleep.
#pragma once

#include "config/settings.hpp"
#include "mpi/world.hpp"

namespace octopir {

inline constexpr u64 kMostRanks = u64{1} << 20;

/// `run.ranks`, or else all of the job's. It may be more than the job has.
u64 ranks_in(const Settings& settings, const World& job);

/// The job's first ranks, so its leader is the job's. Each keeps the threads that it has in the
/// whole job, so that twice the ranks are twice the cores. They share the sleepers' memory.
class Team {
 public:
  /// Collective. Asked for more than the job has, it is the whole job.
  Team(const World& job, u64 ranks);

  /// For members alone.
  const World& world() const { return world_; }

  /// Runs `work`, which is collective within the team, on its members. A SharedError from it
  /// reaches the sleepers too. Collective over the job.
  void run(const std::function<void()>& work) const;

 private:
  Ranks job_;
  bool member_;
  World world_;
};

}  // namespace octopir
