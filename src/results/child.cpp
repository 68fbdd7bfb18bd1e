#include "results/child.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include "base/error.hpp"
#include "base/log.hpp"

namespace octopir {
namespace {

void confine(ChildLimits limits) {
  u64 pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const u64 memory_bytes = pages * sysconf(_SC_PAGESIZE) + limits.more_memory_bytes;
  for (const auto& [resource, most] : {std::pair{RLIMIT_CPU, limits.processor_seconds},
                                       {RLIMIT_AS, memory_bytes},
                                       {RLIMIT_CORE, 0}}) {
    const rlimit limit{most, most};
    setrlimit(resource, &limit);  // it fails only where the limit is lower already
  }
  // A crash is an answer here, and not something for MPI or the C library to report.
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE}) std::signal(signal, SIG_DFL);
  close(STDERR_FILENO);
}

/// Prints the result or the error's message, and last of all, the status in one byte.
[[noreturn]] void work_and_exit(const std::function<Bytes()>& work) {
  try {
    Bytes bytes;
    try {
      bytes = work();
      bytes.push_back(static_cast<u8>(Status::done));
    } catch (...) {
      const Error error = as_error(std::current_exception());
      bytes = copy_of(bytes_of(error.what()));
      bytes.push_back(static_cast<u8>(error.status()));
    }
    print(text_of(bytes));
  } catch (...) {
    std::_Exit(EXIT_FAILURE);
  }
  std::_Exit(EXIT_SUCCESS);
}

Bytes read_to_end(int descriptor) {
  Bytes all;
  Bytes piece(64 * kKiB);
  while (const ssize_t count = read(descriptor, piece.data(), piece.size())) {
    if (count > 0) append(all, ByteView(piece).first(count));
    if (count < 0 && errno != EINTR) fail_errno("cannot read from a child process");
  }
  return all;
}

}  // namespace

std::optional<Bytes> in_child(ChildLimits limits, const std::function<Bytes()>& work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) fail_errno("cannot start a process");
  std::signal(SIGCHLD, SIG_DFL);  // if a parent had it ignored, no status could be read
  const pid_t child = fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child == 0) {
    close(ends[0]);
    dup2(ends[1], STDOUT_FILENO);
    confine(limits);
    work_and_exit(work);
  }
  close(ends[1]);
  Bytes bytes = read_to_end(ends[0]);
  close(ends[0]);
  int ending = 0;
  while (waitpid(child, &ending, 0) < 0) {
    if (errno != EINTR) fail_errno("cannot wait for a process");
  }
  if (ending != 0 || bytes.empty()) return std::nullopt;

  const auto status = static_cast<Status>(bytes.back());
  bytes.pop_back();
  if (status != Status::done) throw Error(status, std::string(text_of(bytes)));
  return bytes;
}

}  // namespace octopir
