// The ranks of a job, and this rank's fair share of its node.
#pragma once

#include <string>
#include <vector>

#include "mpi/ranks.hpp"

namespace octopir {

struct World {
  Ranks ranks;
  std::vector<std::string> hosts;  ///< one for each node
  u64 threads = 1;                 ///< OMP_NUM_THREADS, or its cores shared out between ranks
  u64 memory_bytes = 0;            ///< free on the node, within its cgroup, shared out likewise
};

/// Collective.
World survey(const Ranks& ranks);

/// The most memory that this process has held, since it started or since reset_peak_memory.
u64 peak_memory_bytes();
void reset_peak_memory();

}  // namespace octopir
