// Running one case: every pass, timed and verified.
#pragma once

#include <set>

#include "client/results.hpp"
#include "study/case.hpp"

namespace octopir {

/// The times of one batch of one repeat, in seconds.
struct Pass {
  u64 lookups = 0;
  double query = 0;
  double answer = 0;
  double decode = 0;
  double read = 0;            ///< the baseline, if the case asks for it
  std::vector<Phases> ranks;  ///< [rank]
};

/// `failure` is the same on every rank. The rest is filled in on rank 0.
struct Outcome {
  std::optional<Error> failure;
  bool finished = false;  ///< every pass ran, though a record may be wrong or missing

  bool oversubscribed = false;  ///< some threads had to share a core
  bool setup_cached = false;    ///< some rank took part of its set-up from the cache

  Hardware hardware;             ///< rank 0's
  u64 gpus = 0;                  ///< in use, over all ranks
  std::vector<Fetched> fetched;  ///< [lookup]; over the repeats, the first wrong one or the last
  std::set<u64> suspects;
  std::vector<Pass> passes;
  std::vector<double> bound_seconds;  ///< [trial]: of a plain read of the shards
  std::vector<double> setup_seconds;  ///< [rank]
  std::vector<u64> nodes;             ///< [rank]: its node's place in World::hosts
  std::vector<u64> peak_bytes;        ///< [rank]
  std::vector<Bytes> samples;         ///< [server]: a few bytes of the first query that it got
};

/// Collective. A failure that the ranks can share is returned, not thrown.
Outcome run_case(const Case& job, const World& world);

}  // namespace octopir
