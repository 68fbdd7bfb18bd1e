// Whether the threads have cores to run on. Launchers pin them in ways that nobody asked for.
#pragma once

#include "mpi/ranks.hpp"

namespace octopir {

/// Warns if any rank's OpenMP threads, as they are set now, are pinned to one core or outnumber
/// their cores. It gives no warning twice in a row. Collective.
void check_binding(const Ranks& ranks);

}  // namespace octopir
