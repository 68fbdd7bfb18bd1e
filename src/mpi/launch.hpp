// Starting and ending an MPI job, so that a failure anywhere ends every rank with one message.
#pragma once

#include <functional>

#include "mpi/world.hpp"

namespace octopir {

/// Runs `work`, and reports what it throws. One of several tasks does that before any destructor
/// runs, and then aborts the job.
Status reporting_failure(const std::function<Status()>& work);

/// Which of a rank's threads call MPI: the main one, or any, each on Ranks of its own.
enum class Callers { main_thread, any_thread };

/// Starts MPI and runs `job` on this rank. An exception is reported here and becomes the status:
/// a SharedError once, with an orderly end, and any other by aborting the job.
Status run_on_ranks(const std::function<Status(const World&)>& job,
                    Callers wanted = Callers::main_thread);

/// What MPI has granted, which may be less than was wanted.
Callers granted_callers();

/// Whether this process runs alone or is to be rank 0. It can tell before MPI has started.
bool is_first_task();

/// Whether a launcher has started others beside it. Likewise.
bool has_fellow_tasks();

/// Reports an error that each of a launcher's tasks met by itself, before MPI started.
Status report_from_every_task(const Error& error);

}  // namespace octopir
