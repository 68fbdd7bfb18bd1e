#include "mpi/binding.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>

#include "base/log.hpp"
#include "base/text.hpp"

namespace octopir {
namespace {

/// Some threads, and the cores that at least one of them may run on.
struct Team {
  u64 threads = 0;
  cpu_set_t allowed{};

  u64 cores() const { return CPU_COUNT(&allowed); }

  void add(const Team& other) {
    threads += other.threads;
    CPU_OR(&allowed, &allowed, &other.allowed);
  }

  bool overlaps(Team other) const {
    CPU_AND(&other.allowed, &other.allowed, &allowed);
    return other.cores() > 0;
  }
};

/// One thread; 0 is the caller.
Team thread_of(pid_t id) {
  Team one{.threads = 1};
  sched_getaffinity(id, sizeof one.allowed, &one.allowed);
  return one;
}

/// Each thread is asked, because OMP_PLACES and OMP_PROC_BIND pin them one by one.
Team openmp_team() {
  Team team;
#pragma omp parallel
#pragma omp critical
  team.add(thread_of(0));
  return team;
}

std::string problem_of(const Team& mine, std::span<const Team> on_node) {
  Team neighbours;
  Team all;
  for (const Team& team : on_node) {
    if (team.overlaps(mine)) neighbours.add(team);
    all.add(team);
  }
  if (mine.threads > 1 && mine.cores() == 1) {
    return fmt::format(
        "{} are pinned to one core; give each rank more cores, as with mpirun --bind-to none or "
        "srun --cpus-per-task, and check OMP_PLACES",
        counted(mine.threads, "thread"));
  }
  // More ranks than cores is no accident: a launcher has to be told to allow it.
  if (mine.threads > 1 && neighbours.threads > neighbours.cores()) {
    return fmt::format("{} will share {}; lower OMP_NUM_THREADS or run.threads, or use more cores",
                       counted(neighbours.threads, "thread"), counted(neighbours.cores(), "core"));
  }
  const bool left_to_mpirun =
      std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr && std::getenv("OMP_NUM_THREADS") == nullptr;
  if (const u64 offered = thread_of(getppid()).cores();
      left_to_mpirun && offered >= 2 * all.cores() && all.cores() > 0) {
    return fmt::format(
        "mpirun has pinned the threads to {} of the node's {}; add --bind-to none, or set "
        "OMP_NUM_THREADS if that is meant",
        counted(all.cores(), "core"), offered);
  }
  return {};
}

}  // namespace

void check_binding(const Ranks& ranks) {
  const Team mine = openmp_team();
  const std::string problem = problem_of(mine, ranks.on_this_node().collect(mine));
  static std::string last_warning;
  try {
    ranks.agree([&] {
      if (!problem.empty()) throw Error(Status::environment, problem);
    });
  } catch (const SharedError& first) {
    if (std::exchange(last_warning, first.what()) != first.what()) warn(first.what());
  }
}

}  // namespace octopir
