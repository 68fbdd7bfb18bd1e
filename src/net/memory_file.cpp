#include "net/memory_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "base/cache.hpp"
#include "base/text.hpp"

namespace octopir {
namespace {

/// Empty if the user has no home.
fs::path memory_path(const Trust& trust) {
  const fs::path directory = cache_directory();
  return directory.empty() ? directory : directory / fmt::format("seen-{}", hex(trust.signer));
}

Bytes stored_at(const fs::path& path) {
  constexpr u64 kMostBytes = 64 * kMiB;
  if (std::error_code ignored; !fs::exists(path, ignored)) return {};
  File file = File::for_reading(path);
  Bytes bytes(std::min(file.size(), kMostBytes));
  file.read_at(0, bytes);
  return bytes;
}

/// Holds off other processes, where the file system has locks.
class DirectoryLock {
 public:
  explicit DirectoryLock(const fs::path& directory)
      : descriptor_(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }

 private:
  int descriptor_;
};

}  // namespace

void recall_from_cache(Session& session) {
  const std::optional<Trust>& trust = session.wishes().trust;
  if (!trust) return;
  const fs::path path = memory_path(*trust);
  session.recall(stored_at(path), path.string());
}

void remember_in_cache(const Session& session, const Warn& on_warning) try {
  const std::optional<Trust>& trust = session.wishes().trust;
  if (!trust || session.memory() == Memory().bytes()) return;
  const fs::path path = memory_path(*trust);
  if (path.empty()) fail(Status::environment, "there is no HOME");
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);

  const DirectoryLock lock(path.parent_path());
  const Bytes stored = stored_at(path);
  Memory merged;
  merged.add(stored, path.string());
  merged.add(session.memory(), "the session's memory");
  if (const Bytes bytes = merged.bytes(); bytes != stored) write_file(path, bytes);
} catch (const Error& error) {
  on_warning(
      fmt::format("this version is not remembered, so an older one could pass later: {}; point "
                  "OCTOPIR_CACHE elsewhere",
                  error.what()));
}

}  // namespace octopir
