// A rank that waits for another inside MPI hears nothing. So on each, a thread keeps the time.
#pragma once

#include <atomic>
#include <thread>

#include "base/stopwatch.hpp"
#include "serve/front.hpp"

namespace octopir {

/// Ends the process with Status::environment when the ranks take too long over a step. The launcher
/// then ends the others. On the leader, it also keeps the front's time.
class Sentinel {
 public:
  /// `front` is null on all but the leader.
  Sentinel(u64 rank, u64 limit_seconds, Front* front);

  /// The longest that the leader may leave the other ranks without a step.
  double longest_silence_seconds() const;

  /// A step begins, and the last one is over.
  void expect_progress() { step_ = ++steps_; }

  /// Until the next step, this rank may take any time.
  void rest() { step_ = 0; }

 private:
  void look();
  void watch_as_leader();
  void watch_as_follower() const;

  u64 rank_;
  double limit_seconds_;
  Front* front_;
  u64 steps_ = 0;
  std::atomic<u64> step_ = 0;  ///< 0 while at rest

  // The thread's own.
  u64 step_seen_ = 0;
  double step_seconds_ = 0;
  double stopping_seconds_ = 0;  ///< of those, since the request to stop
  double longest_step_seconds_ = 0;
  Stopwatch clock_;
  std::jthread thread_;
};

}  // namespace octopir
