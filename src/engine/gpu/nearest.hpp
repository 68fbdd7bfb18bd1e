// Which of a node's GPUs each of its ranks takes.
#pragma once

#include <span>
#include <vector>

#include "base/bytes.hpp"

namespace octopir {

/// The NUMA node that has all the cores on which this thread may run, or -1.
int own_numa_node();

/// A GPU for each rank, from the NUMA nodes of both, which are -1 where there is none. The GPUs get
/// equal numbers of ranks, to within one. Within that, ranks take those of their own node, in turn.
std::vector<u64> nearest_gpus(std::span<const int> ranks, std::span<const int> gpus);

}  // namespace octopir
