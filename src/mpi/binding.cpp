#include "mpi/binding.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "base/log.hpp"
#include "base/text.hpp"

namespace octopir {
namespace {

std::atomic<bool> cores_suffice = false;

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

std::string crowding_of(const Team& mine, std::span<const Team> on_node) {
  Team neighbours;
  for (const Team& team : on_node) {
    if (team.overlaps(mine)) neighbours.add(team);
  }
  if (mine.threads > 1 && mine.cores() == 1) {
    return fmt::format(
        "{} are pinned to one core; give each rank more cores, as with mpirun --bind-to none or "
        "srun --cpus-per-task, and check OMP_PLACES",
        counted(mine.threads, "thread"));
  }
  if (neighbours.threads <= neighbours.cores()) return {};
  if (mine.threads == 1) {
    return fmt::format("{} will share {}, which spoils their times; use fewer ranks or more cores",
                       counted(neighbours.threads, "rank"), counted(neighbours.cores(), "core"));
  }
  return fmt::format("{} will share {}; lower OMP_NUM_THREADS or run.threads, or use more cores",
                     counted(neighbours.threads, "thread"), counted(neighbours.cores(), "core"));
}

std::string idleness_of(const Ranks& ranks, std::span<const Team> on_node) {
  Team all;
  for (const Team& team : on_node) all.add(team);
  // A part of the job is meant to leave cores idle.
  const bool left_to_mpirun = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr &&
                              std::getenv("OMP_NUM_THREADS") == nullptr &&
                              ranks.size() == Ranks::world().size();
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

bool check_binding(const Ranks& ranks) {
  const Team mine = openmp_team();
  const std::vector<Team> on_node = ranks.on_this_node().collect(mine);
  const std::string crowding = crowding_of(mine, on_node);
  const bool crowded = std::ranges::max(ranks.collect<u8>(!crowding.empty())) != 0;
  const std::string problem = crowded ? crowding : idleness_of(ranks, on_node);
  static std::array<bool, 2> warned{};  // of idle cores, and of crowded ones
  try {
    ranks.agree([&] {
      if (!problem.empty()) throw Error(Status::environment, problem);
    });
  } catch (const SharedError& first) {
    if (!std::exchange(warned[crowded ? 1 : 0], true)) warn(first.what());
  }
  cores_suffice = !crowded;
  return crowded;
}

bool has_own_cores() { return cores_suffice; }

}  // namespace octopir
