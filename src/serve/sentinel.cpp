#include "serve/sentinel.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/log.hpp"
#include "serve/signals.hpp"
#include "serve/ticker.hpp"

namespace octopir {
namespace {

/// After a request to stop, a step has this long, or twice the longest so far if that is more.
constexpr double kLastStepSeconds = 10;

/// Each rank in turn has this long to end the job before the next one says the same.
constexpr double kTurnSeconds = 5;

}  // namespace

Sentinel::Sentinel(u64 rank, u64 limit_seconds, Front* front)
    : rank_(rank),
      limit_seconds_(real(limit_seconds)),
      front_(front),
      thread_(every(std::chrono::milliseconds(front != nullptr ? 25 : 500), [this] { look(); })) {}

double Sentinel::longest_silence_seconds() const { return std::min(limit_seconds_ / 2, 30.0); }

void Sentinel::look() {
  // A longer gap means that this process was suspended too, as Slurm may do to a whole job.
  const double passed = std::min(clock_.lap(), 1.0);
  const u64 step = step_;
  if (std::exchange(step_seen_, step) != step) {
    longest_step_seconds_ = std::max(longest_step_seconds_, step_seconds_);
    step_seconds_ = stopping_seconds_ = 0;
  } else if (step != 0) {
    step_seconds_ += passed;
    if (stop_requested()) stopping_seconds_ += passed;
  }
  front_ != nullptr ? watch_as_leader() : watch_as_follower();
}

void Sentinel::watch_as_leader() {
  if (stop_requested()) front_->enter(ServerPhase::stopping);
  front_->keep_time();
  if (step_seconds_ > limit_seconds_) {
    front_->give_up(fmt::format(
        "the ranks did not finish a pass in {} s; look for one that has stopped or hangs, or if "
        "passes do take so long, raise --pass-timeout",
        limit_seconds_));
  }
  if (stopping_seconds_ > std::max(kLastStepSeconds, 2 * longest_step_seconds_)) {
    front_->give_up(fmt::format(
        "the ranks did not finish a pass in the {:.0f} s after the signal to stop; look for one "
        "that has stopped or hangs",
        stopping_seconds_));
  }
}

void Sentinel::watch_as_follower() const {
  if (step_seconds_ <= limit_seconds_ + kTurnSeconds * real(std::min<u64>(rank_, 3))) return;
  report({Status::environment,
          fmt::format("rank {} has waited {:.0f} s, past --pass-timeout, and rank 0 has not ended "
                      "the job; look for a rank that has stopped or hangs",
                      rank_, step_seconds_)});
  std::_Exit(static_cast<int>(Status::environment));
}

}  // namespace octopir
