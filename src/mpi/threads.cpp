#include "mpi/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"

namespace octopir {

void fix_team_size(bool speaks) {
  if (omp_get_dynamic() != 0 && speaks) {
    warn("OMP_DYNAMIC is ignored, so that the number of threads is known");
  }
  omp_set_dynamic(0);
  const u64 asked = omp_get_max_threads();
  const bool chosen = std::getenv("OMP_NUM_THREADS") != nullptr;
  omp_set_num_threads(static_cast<int>(speaks && chosen ? granted_threads(asked)
                                                        : std::min(asked, thread_limit())));
}

u64 thread_limit() { return omp_get_max_active_levels() == 0 ? 1 : omp_get_thread_limit(); }

u64 granted_threads(u64 asked) {
  const u64 limit = thread_limit();
  if (asked <= limit) return asked;
  static u64 last_refused = 0;
  if (std::exchange(last_refused, asked) != asked) {
    warn(fmt::format(
        "running with {}, not {}, as {} allows no more", counted(limit, "thread"), asked,
        omp_get_max_active_levels() == 0 ? "OMP_MAX_ACTIVE_LEVELS" : "OMP_THREAD_LIMIT"));
  }
  return limit;
}

Unpinned::Unpinned() {
  cpu_set_t before{};
  if (omp_get_num_places() == 0 || sched_getaffinity(0, sizeof before, &before) != 0) return;
  cpu_set_t all = before;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &all);
  }
  if (sched_setaffinity(0, sizeof all, &all) == 0) before_ = before;
}

Unpinned::~Unpinned() {
  if (before_) sched_setaffinity(0, sizeof *before_, &*before_);
}

}  // namespace octopir
