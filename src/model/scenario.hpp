// What a plan is asked about: the database, the lookups, the client's link and the cluster.
#pragma once

#include "model/machine.hpp"
#include "model/network.hpp"

namespace octopir::model {

/// What the server must do. Either may be missing.
struct Targets {
  std::optional<double> seconds;  ///< from a lookup's arrival to its reply, with any wait
  std::optional<double> lookups_per_second;

  bool any() const { return seconds || lookups_per_second; }
};

struct Scenario {
  Blocks database;
  std::optional<std::string> path;  ///< absolute, if it is a file
  u64 blocks_per_key = 1;
  bool paged = true;  ///< so that a lookup of many keys may use a batch code

  Network network;
  u64 queries = 1;           ///< the lookups that one download of a hint serves
  u64 keys = 1;              ///< that one lookup asks for
  std::optional<u64> batch;  ///< the lookups that share a pass: 1, or what the targets call for

  Machine node;
  u64 ranks = 1;    ///< in all: a scheme's servers share them, as they do in a run
  Targets targets;  ///< if there are any, they decide the ranks
  u64 threads = 1;  ///< of a rank on the processors
  u64 calibrated_threads = threads;
  bool on_gpus = false;  ///< a rank for each, with the schemes whose scan was timed there

  /// Between nodes.
  double interconnect_gbits = 100;
  double interconnect_latency_seconds = 2e-6;

  /// What a lookup has to beat: the whole database over the network, and nothing else.
  double download_seconds() const {
    return network.latency_seconds + network.download_seconds(real(database.total_bytes()));
  }
};

}  // namespace octopir::model
