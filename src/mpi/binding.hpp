// Whether the threads have cores to run on. Launchers pin them in ways that nobody asked for.
#pragma once

#include "mpi/ranks.hpp"

namespace octopir {

/// Whether any rank's OpenMP threads, as they are set now, have to share a core. The first time
/// that they do, or that cores lie idle for no reason, it warns. Collective.
bool check_binding(const Ranks& ranks);

/// Whether the latest check found a core for every thread of every rank. It is not collective.
bool has_own_cores();

}  // namespace octopir
