#include "results/claim.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <map>
#include <random>
#include <thread>

#include "base/error.hpp"
#include "base/stopwatch.hpp"

namespace octopir {
namespace {

constexpr std::string_view kClaimSuffix = ".claim";

/// How long another job may keep its claim. It doubles whenever that runs out, so that jobs whose
/// saves are slower still do not undo each other for ever.
double patience_seconds = 10;

/// A claim is named "<process>-<random>@<host>.claim".
std::string ending_on_this_host() {
  std::array<char, 72> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("@{}{}", host.data(), kClaimSuffix);
}

bool owner_has_ended(const fs::path& claim) {
  const std::string name = claim.filename();
  const auto process = static_cast<pid_t>(std::strtol(name.c_str(), nullptr, 10));
  return name.ends_with(ending_on_this_host()) && kill(process, 0) != 0 && errno == ESRCH;
}

void revoke_claim(const fs::path& claim) {
  if (unlink(claim.c_str()) != 0 && errno != ENOENT) {
    fail_errno(claim.string() + ": cannot remove what another job has left");
  }
}

}  // namespace

Claim::Claim(const fs::path& target) : shown_as_(target), target_(link_target(target)) {
  constexpr u64 kLongestName = 240;  // leaves room for the suffix
  directory_ = target_.parent_path() / target_.filename().string().substr(0, kLongestName);
  directory_ += ".saving";

  std::map<fs::path, Stopwatch> seen;
  std::random_device random;
  for (u32 longest_ms = 2; !try_to_take(); longest_ms = std::min(2 * longest_ms, 256U)) {
    for (const fs::path& claim : claims()) {
      const bool overdue = seen[claim].seconds() > patience_seconds;
      if (overdue) patience_seconds *= 2;
      if (overdue || owner_has_ended(claim)) revoke_claim(claim);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1 + random() % longest_ms));
  }
}

Claim::~Claim() {
  unlink(path_.c_str());
  rmdir(directory_.c_str());  // unless the next claim is in it
}

std::vector<fs::path> Claim::claims() const {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(directory_, error), end; entry != end; entry.increment(error)) {
    if (entry->path().extension() == kClaimSuffix) found.push_back(entry->path());
  }
  errno = error.value();
  if (error && errno != ENOENT && errno != ESTALE)
    fail_errno(directory_.string() + ": cannot list");
  return found;
}

/// Of two jobs that try at once, the later one to create its claim sees both.
bool Claim::try_to_take() {
  if (!claims().empty()) return false;
  if (mkdir(directory_.c_str(), 0777) != 0 && errno != EEXIST) {
    fail_errno(directory_.string() + ": cannot create");
  }
  path_ = directory_ /
          fmt::format("{}-{:08x}{}", getpid(), std::random_device()(), ending_on_this_host());
  const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    const bool just_removed = errno == ESTALE || (errno == ENOENT && !fs::is_symlink(directory_));
    if (just_removed) return false;
    fail_errno(directory_.string() + ": cannot create a file in that directory");
  }
  close(descriptor);
  if (claims() == std::vector{path_}) return true;
  unlink(path_.c_str());
  return false;
}

bool Claim::commit(ByteView contents) const {
  std::error_code ignored;
  try {
    File file = File::for_update(path_, shown_as_);
    // A private file stays private when it is replaced.
    if (const fs::file_status old = fs::status(target_, ignored); fs::exists(old)) {
      fs::permissions(path_, old.permissions() | fs::perms::owner_write, ignored);
    }
    file.write(contents);
    if (fsync(file.descriptor()) != 0 || rename(path_.c_str(), target_.c_str()) != 0) {
      fail_errno(shown_as_.string() + ": cannot write");
    }
    return true;
  } catch (const Error&) {
    if (fs::exists(path_, ignored)) throw;
    return false;
  }
}

}  // namespace octopir
