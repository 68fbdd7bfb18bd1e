// Starting and ending an MPI job, so that a failure anywhere ends every rank with one message.
#pragma once

#include <functional>

#include "mpi/world.hpp"

namespace octopir {

/// Runs `work`, and reports what it throws. One of several tasks does that before any destructor
/// runs, and then aborts the job.
Status reporting_failure(const std::function<Status()>& work);

/// Starts MPI and runs `job` on this rank. An exception is reported here and becomes the status:
/// a SharedError once, with an orderly end, and any other by aborting the job.
Status run_on_ranks(const std::function<Status(const World&)>& job);

/// Whether this process runs alone or is to be rank 0. It can tell before MPI has started.
bool is_first_task();

/// Reports an error that each of a launcher's tasks met by itself, before MPI started.
Status report_from_every_task(const Error& error);

}  // namespace octopir
