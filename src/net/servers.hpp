// A database's servers, for a client that lives long: one session, made ready when it is first
// needed, and again when it is stale or its version goes.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "net/remote.hpp"

namespace octopir {

/// Threads may share it.
class Servers {
 public:
  /// URL j is server j. It does not connect yet.
  Servers(std::span<const std::string> urls, const RemoteOptions& options, Wishes wishes);

  /// The session that the next lookup would use.
  std::shared_ptr<const Session> ready(const Warn& on_warning);

  /// Results, with the session of the version that they come from.
  struct Answered : LookupResults {
    std::shared_ptr<const Session> session;
  };

  Answered look_up(std::span<const Target> targets, const Warn& on_warning);

 private:
  /// A session that is ready, and is not `outdated`.
  std::shared_ptr<const Session> ready_after(const Session* outdated, Remote& remote);

  const Remote model_;  ///< each call has a copy
  std::mutex mutex_;
  std::shared_ptr<const Session> session_;
  bool is_ready_ = false;
  std::atomic<u64> failures_ = 0;  ///< to get one ready
  std::exception_ptr failure_;     ///< the latest
};

}  // namespace octopir
