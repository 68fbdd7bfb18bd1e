// The response time of one lookup, in Olumofin and Goldberg's phases.
#pragma once

#include "model/sizing.hpp"

namespace octopir::model {

struct Seconds {
  double generate = 0;
  double upload = 0;
  double evaluate = 0;  ///< of the slowest server's pass, with its ranks' exchanges
  double download = 0;
  double decode = 0;
  double latency = 0;
  double hint = 0;  ///< this query's share of its download

  double total() const { return generate + upload + evaluate + download + decode + latency + hint; }
};

struct Estimate {
  Seconds seconds;
  double setup_seconds = 0;  ///< once for a database, and so no part of a response
  u64 ranks_per_server = 1;
  u64 shard_bytes = 0;
  u64 batch = 1;
  bool on_gpus = false;

  // Of one lookup, for all the servers.
  u64 key_bytes = 0;
  u64 query_bytes = 0;
  u64 reply_bytes = 0;

  Sizing sizing;  ///< if the scenario has targets
};

/// The client runs at `rates`, and so do the ranks, where their node has no rates of its own.
Estimate estimate(const Profile& profile, const Rates& rates, const Scenario& scenario);

}  // namespace octopir::model
