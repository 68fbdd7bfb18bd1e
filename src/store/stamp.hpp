// Noticing that a file was written to.
#pragma once

#include <sys/stat.h>

#include "base/error.hpp"
#include "base/file.hpp"

namespace octopir {

/// A file's size and time of last change. Renaming or replacing an open file leaves both alone.
struct Stamp {
  u64 bytes = 0;
  std::time_t seconds = 0;
  long nanoseconds = 0;

  bool operator==(const Stamp&) const = default;
};

inline Stamp stamp_of(const struct stat& status) {
  return {static_cast<u64>(status.st_size), status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

inline struct stat status_of(const File& file) {
  struct stat status {};
  if (fstat(file.descriptor(), &status) != 0) fail_errno(file.name());
  return status;
}

/// Fails as bad input unless `file` still has this stamp.
inline void require_unchanged(const File& file, const Stamp& stamp) {
  if (stamp_of(status_of(file)) != stamp) {
    fail(Status::bad_input,
         "{} changed while it was being read; try again when nothing writes to it", file.name());
  }
}

/// File::read_at, for a file that must not change.
inline void read_unchanged(const File& file, const Stamp& stamp, u64 offset, ByteSpan out) {
  try {
    file.read_at(offset, out);
  } catch (const Error&) {
    require_unchanged(file, stamp);  // names the cause, if the file has shrunk
    throw;
  }
  require_unchanged(file, stamp);
}

}  // namespace octopir
