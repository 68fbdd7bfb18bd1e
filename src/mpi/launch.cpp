#include "mpi/launch.hpp"

#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>

#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "mpi/stop.hpp"
#include "mpi/threads.hpp"

namespace octopir {
namespace {

std::optional<u64> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr) return std::nullopt;
  return std::strtoull(text, nullptr, 10);
}

/// What mpirun or srun says that it started.
struct Launch {
  std::string_view variable;  ///< where it says so; empty if there is no launcher
  u64 tasks = 1;
  u64 task = 0;
};

Launch find_launch() {
  // Slurm comes last: under mpirun its step counts daemons, not ranks. A batch script itself is in
  // no step, and a program that it starts directly runs alone.
  for (const auto& [tasks, task] : {std::pair{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                    {"PMI_SIZE", "PMI_RANK"},
                                    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}) {
    if (const auto count = number_in(tasks)) return {tasks, *count, number_in(task).value_or(0)};
  }
  return {};
}

Error mismatch(const Launch& launch, u64 ranks) {
  return {Status::environment,
          fmt::format("the launcher started {} ({}), but MPI joins only {}; use the mpirun of the "
                      "MPI that octopir was built with, or srun --mpi=pmix (pmi2 for MPICH)",
                      counted(launch.tasks, "task"), launch.variable, counted(ranks, "rank"))};
}

/// A program that a launcher started may pass its variables on, without the connection.
void forget_closed_connection() {
  const std::optional<u64> pmi = number_in("PMI_FD");
  if (pmi && !inherited_descriptors().contains(static_cast<int>(*pmi))) unsetenv("PMI_FD");
}

/// Whether Open MPI will find no other rank. It would then start a daemon, which needs ssh and
/// takes a third of a second, or under a plain srun, abort with a page of text.
bool starts_alone() {
#ifdef OPEN_MPI
  return !number_in("PMI_FD") && !(number_in("PMIX_RANK") && number_in("PMIX_NAMESPACE"));
#else
  return false;
#endif
}

void keep_open_mpi_local() {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);  // lone processes share one, and remove it
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  // Each of these makes it look for a launcher, which is not there.
  for (const char* variable : {"SLURM_STEP_ID", "FLUX_JOB_ID", "JSM_JSRUN_PORT", "ALPS_APP_ID",
                               "PMIX_RANK", "PMIX_NAMESPACE"}) {
    unsetenv(variable);
  }
}

void start_mpi(Callers wanted) {
  const Unpinned for_its_threads;
  expect_sudden_exit(
      "MPI could not start, for the reason above; check the launcher, the limits on files and "
      "memory, and MPI's variables in the environment");
  int provided = 0;
  const int level = wanted == Callers::any_thread ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED;
  MPI_Init_thread(nullptr, nullptr, level, &provided);
  expect_sudden_exit(nullptr);
}

/// Where an exception that nothing catches ends. The stack is as it was at the throw.
[[noreturn]] void abort_job() {
  if (!std::current_exception()) std::abort();
  const Error error = as_error(std::current_exception());
  int started = 0;
  MPI_Initialized(&started);
  const u64 rank = started != 0 ? Ranks::world().rank() : find_launch().task;
  settle_status(report({error.status(), fmt::format("rank {}: {}", rank, error.what())}));
  remove_temporary_files();
  if (started != 0) MPI_Abort(MPI_COMM_WORLD, static_cast<int>(error.status()));
  std::_Exit(static_cast<int>(error.status()));
}

Status run_started(const Launch& launch, const std::function<Status(const World&)>& job) {
  const Ranks ranks = Ranks::world();
  if (!launch.variable.empty() && launch.tasks != ranks.size()) {
    return report_from_every_task(mismatch(launch, ranks.size()));
  }
  if (!ranks.leads()) mute_log();
  return reporting_failure([&] {
    try {
      return job(survey(ranks));
    } catch (const SharedError& error) {
      if (ranks.leads()) report(error);
      return error.status();
    }
  });
}

}  // namespace

Status reporting_failure(const std::function<Status()>& work) {
  int started = 0;
  MPI_Initialized(&started);
  const u64 tasks = started != 0 ? Ranks::world().size() : find_launch().tasks;
  if (tasks > 1) {
    // Catching would first run destructors, whose collective calls may wait for ever on ranks that
    // know nothing of the failure.
    std::set_terminate(abort_job);
    return work();
  }
  try {
    return work();
  } catch (...) {
    return report(as_error(std::current_exception()));
  }
}

Status run_on_ranks(const std::function<Status(const World&)>& job, Callers wanted) {
  const Launch launch = find_launch();
  forget_closed_connection();
  if (starts_alone()) {
    if (launch.tasks > 1) return report_from_every_task(mismatch(launch, 1));
    keep_open_mpi_local();
  }
  start_mpi(wanted);
  const Status status = run_started(launch, job);
  // A launcher kills the job when one rank exits with a failure: let the leader speak first.
  Ranks::world().agree([status] {
    std::fflush(stdout);
    settle_status(status);
  });
  MPI_Finalize();
  return status;
}

Callers granted_callers() {
  int provided = 0;
  MPI_Query_thread(&provided);
  return provided == MPI_THREAD_MULTIPLE ? Callers::any_thread : Callers::main_thread;
}

bool is_first_task() { return find_launch().task == 0; }

bool has_fellow_tasks() { return find_launch().tasks > 1; }

Status report_from_every_task(const Error& error) {
  if (is_first_task()) return report(error);
  std::this_thread::sleep_for(std::chrono::seconds(2));  // for task 0 to speak first
  return error.status();
}

}  // namespace octopir
