#include "cli/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/file.hpp"
#include "mpi/launch.hpp"
#include "mpi/stop.hpp"

namespace octopir::cli {
namespace {

pid_t own_process = 0;

void clean_up_and_die(int signal) {
  remove_temporary_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Otherwise the next file to be opened would take the number, and with it what is printed. The
/// stand-in is open the wrong way round, so that using it still fails.
void fill_closed_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) >= 0) continue;
    open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// A library is giving up: says so once, and returns the status to end with. It allocates nothing,
/// since memory may be what ran out.
int status_in_place_of(int status) {
  if (own_process != 0 && getpid() != own_process) return status;  // a child that it forked
  static std::atomic_flag said;
  const std::optional<Status> settled = settled_status();
  if (!settled && !said.test_and_set()) {
    std::fprintf(stderr, "octopir: error: %s\n", cause_of_sudden_exit());
    // Open MPI 5's mpirun can hang if one rank ends while another is still connecting to it.
    if (has_fellow_tasks()) sleep(1);
  }
  remove_temporary_files();
  return static_cast<int>(settled.value_or(Status::environment));
}

}  // namespace

void prepare_process() {
  own_process = getpid();
  fill_closed_descriptors();
  inherited_descriptors();
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, clean_up_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace octopir::cli

// Libraries give up with status 1, which here says that a key is absent: libgomp by exit(), and
// Open MPI by _exit(), which runs no handler, after it has told mpirun the status. The dynamic
// linker gives them these functions in place of the real ones. octopir's own code returns from
// main() or calls std::_Exit(). NOLINTBEGIN(bugprone-reserved-identifier,
// readability-inconsistent-declaration-parameter-name)
extern "C" void exit(int status) noexcept { std::_Exit(octopir::cli::status_in_place_of(status)); }

extern "C" void _exit(int status) { std::_Exit(octopir::cli::status_in_place_of(status)); }

extern "C" int ompi_mpi_abort(void* communicator, int status) {
  const auto real = reinterpret_cast<int (*)(void*, int)>(dlsym(RTLD_NEXT, "ompi_mpi_abort"));
  return real(communicator, octopir::cli::status_in_place_of(status));
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
