// What OpenMP's variables do to a rank's threads: how many there are, and where others may run.
#pragma once

#include <sched.h>

#include <optional>

#include "base/bytes.hpp"

namespace octopir {

/// Makes omp_get_max_threads() the number that every parallel region really gets, so that it can be
/// recorded. If that overrules a variable and the process `speaks`, it warns.
void fix_team_size(bool speaks);

/// The most threads that OpenMP will give a parallel region.
u64 thread_limit();

/// `asked`, or with a warning, the limit.
u64 granted_threads(u64 asked);

/// A new thread inherits its parent's cores, and OMP_PROC_BIND leaves the main thread only one.
/// Threads that the caller starts while this exists may run on any of OpenMP's places.
class Unpinned {
 public:
  Unpinned();
  Unpinned(const Unpinned&) = delete;
  Unpinned& operator=(const Unpinned&) = delete;
  ~Unpinned();

 private:
  std::optional<cpu_set_t> before_;
};

}  // namespace octopir
