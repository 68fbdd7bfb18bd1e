#include "serve/file_watch.hpp"

#include "serve/ticker.hpp"

namespace octopir {

FileWatch::FileWatch(fs::path path)
    : path_(std::move(path)), marked_(identify()), thread_(every(kInterval, [this] { look(); })) {}

void FileWatch::mark() {
  const std::optional<Identity> now = identify();
  const std::lock_guard lock(mutex_);
  marked_ = seen_ = now;
  changed_ = false;
}

bool FileWatch::changed() const {
  const std::lock_guard lock(mutex_);
  return changed_;
}

std::optional<FileWatch::Identity> FileWatch::identify() const {
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0) return std::nullopt;
  return Identity{status.st_ino, stamp_of(status), status.st_mode, status.st_uid, status.st_gid};
}

void FileWatch::look() {
  const std::optional<Identity> now = identify();
  const std::lock_guard lock(mutex_);
  changed_ = now && now == seen_ && now != marked_;
  seen_ = now;
}

}  // namespace octopir
