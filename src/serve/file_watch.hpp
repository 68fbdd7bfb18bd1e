// Noticing that a path leads to another file, or that its file was written to.
#pragma once

#include <mutex>
#include <optional>
#include <thread>

#include "store/stamp.hpp"

namespace octopir {

/// It polls, since inotify does not see what other nodes write to a shared file system. It does so
/// on a thread of its own, so that a slow one holds no lookup up.
class FileWatch {
 public:
  static constexpr std::chrono::milliseconds kInterval{200};

  explicit FileWatch(fs::path path);

  /// Takes the file as it is now for the one to compare with.
  void mark();

  /// Whether there is a file that differs from the marked one, and has been still for an interval.
  bool changed() const;

 private:
  struct Identity {
    ino_t inode = 0;
    Stamp stamp;
    mode_t mode = 0;  ///< with its owners, so that a file is tried again when it becomes readable
    uid_t user = 0;
    gid_t group = 0;

    bool operator==(const Identity&) const = default;
  };

  std::optional<Identity> identify() const;
  void look();

  fs::path path_;
  mutable std::mutex mutex_;
  std::optional<Identity> marked_;
  std::optional<Identity> seen_;
  bool changed_ = false;
  std::jthread thread_;
};

}  // namespace octopir
