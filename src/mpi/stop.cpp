#include "mpi/stop.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/file.hpp"
#include "base/log.hpp"
#include "mpi/launch.hpp"

namespace octopir {
namespace {

using namespace std::chrono_literals;

constexpr std::pair<int, const char*> kSignals[] = {{SIGINT, "SIGINT"},
                                                    {SIGTERM, "SIGTERM"},
                                                    {SIGHUP, "SIGHUP"},
                                                    {SIGUSR1, "SIGUSR1"},
                                                    {SIGUSR2, "SIGUSR2"}};

std::atomic<int> settled = -1;
std::atomic<const char*> expected_cause = nullptr;

struct Saved {
  std::timed_mutex saving;
  std::string account = "no case has ended, so there is nothing new to save";
};

/// Never destroyed, because a signal may come while the process exits.
Saved& saved() {
  static auto* const state = new Saved;
  return *state;
}

[[noreturn]] void stop(const char* signal_name, bool speaks) {
  if (settled >= 0) std::_Exit(settled);
  if (speaks) {
    // A file system that hangs must not make the job unstoppable.
    const bool at_rest = saved().saving.try_lock_for(10s);
    remove_temporary_files();
    report({Status::stopped, fmt::format("stopped by {}; {}", signal_name,
                                         at_rest ? saved().account : "a save did not end")});
  } else {
    // A launcher kills the job when one rank exits with a failure: let the leader speak first.
    // MPI may meanwhile find the leader gone and give up, which is no second failure.
    settle_status(Status::stopped);
    std::this_thread::sleep_for(1s);
    remove_temporary_files();
  }
  std::_Exit(static_cast<int>(Status::stopped));
}

void wait_for(sigset_t signals, bool speaks) {
  int received = 0;
  sigwait(&signals, &received);
  for (const auto& [signal, name] : kSignals) {
    if (signal == received) stop(name, speaks);
  }
}

}  // namespace

void stop_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const auto& [signal, name] : kSignals) sigaddset(&signals, signal);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler == SIG_IGN) sigdelset(&signals, SIGHUP);  // under nohup

  // Later threads inherit the mask, so that only the waiting one takes these signals.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(wait_for, signals, is_first_task()).detach();
}

void settle_status(Status status) { settled = static_cast<int>(status); }

std::optional<Status> settled_status() {
  if (settled < 0) return std::nullopt;
  return static_cast<Status>(settled.load());
}

void expect_sudden_exit(const char* cause) { expected_cause = cause; }

const char* cause_of_sudden_exit() {
  if (const char* cause = expected_cause) return cause;
  return "a library ended the program, for the reason above; if a thread could not start, lower "
         "OMP_NUM_THREADS or raise the limits on processes and memory";
}

void save_without_stopping(const std::function<std::string()>& save) {
  const std::scoped_lock lock(saved().saving);
  saved().account = save();
}

}  // namespace octopir
