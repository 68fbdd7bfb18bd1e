// A served database is an immutable version. A server holds one, or two for a while after a change.
#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>

#include "protocol/terms.hpp"

namespace octopir {

class Host;

/// What the leader's HTTP threads know of a version. Its file and its shards are a Host's.
struct Version {
  u64 serial = 0;  ///< by which the ranks know it
  Digest digest{};
  u64 number = 0;  ///< that the database states; 0 if its layout has none
  Profile profile;
  Wire wire;

  /// Shared apart from the rest, so that a slow download does not keep the shards in memory.
  std::shared_ptr<const Publication> publication;

  std::chrono::system_clock::time_point written;  ///< its file
  u64 expires = 0;  ///< its signature, in seconds since 1970; 0 for never
};

/// The ranks keep a version's shards for as long as one of these is left.
using HeldVersion = std::shared_ptr<const Version>;

/// Loads the host's shards. Collective; all but the leader get null.
HeldVersion make_version(Host& host, u64 serial);

/// The versions that clients may ask for. Threads may share it.
class Versions {
 public:
  /// Null until the first has loaded.
  HeldVersion current() const;

  /// The current one first.
  std::vector<HeldVersion> all() const;

  /// Makes `version` the current one, and keeps the one that was, unless it has the same digest.
  void offer(HeldVersion version);

  /// Leaves the current one alone.
  void withdraw_previous();

  /// Whether it is among the last that were withdrawn, and has not come back.
  bool has_gone(const Digest& digest) const;

  /// The longest query of any version that was ever offered.
  u64 longest_query_bytes() const;

 private:
  void withdraw_locked();

  mutable std::mutex mutex_;
  HeldVersion current_;
  HeldVersion previous_;
  std::deque<Digest> gone_;
  u64 longest_query_bytes_ = 0;
};

}  // namespace octopir
