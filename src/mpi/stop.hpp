// Ending a run on a signal: at once, in the middle of a pass, but never in the middle of a save.
//
// One pass can outlast any warning of a time limit, so nothing waits for one to end. That loses no
// finished work, as long as each case is saved whole when it ends.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace octopir {

/// From now on SIGINT, SIGTERM, SIGHUP, SIGUSR1 and SIGUSR2 end this process with Status::stopped,
/// and the launcher's first task says so. Call it before MPI or OpenMP has started a thread.
void stop_on_signals();

/// Holds a stop back while `save` runs. It returns what a later stop tells the user is saved.
void save_without_stopping(const std::function<std::string()>& save);

/// The job has said all that it will. A later signal, as a launcher sends when another rank has
/// exited first, ends this process with `status` and no second message.
void settle_status(Status status);
std::optional<Status> settled_status();

/// What to tell the user if a library ends the process from now on. `cause` lives for ever, and
/// null stands for no cause in particular.
void expect_sudden_exit(const char* cause);
const char* cause_of_sudden_exit();

}  // namespace octopir
