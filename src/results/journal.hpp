// A run's results on the disk: a case is announced only once it is saved.
//
// A save rewrites the file, so that any reader always finds a whole one. Saving after each of many
// quick cases would then cost their number squared, and so those are saved in groups.
#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "results/destination.hpp"

namespace octopir {

/// Only the leader has one.
class Journal {
 public:
  /// Refuses a destination that cannot be written, or resumed. The study and world outlive this.
  Journal(Destination destination, const Study& study, const World& world);

  /// Neither may be used from the first `record` until `finish`.
  const Destination& destination() const { return destination_; }
  const SavedCases& cases() const { return file_.cases(); }

  /// Case `k`, if an earlier run measured it. Refuses it if the database has changed since.
  const SavedCase* measured(u64 k, const Case& job) const;

  /// Calls `announce` once the case is saved, perhaps from another thread; or once saving has
  /// failed, since what it prints is then all that there is. A case that measured nothing and has
  /// only failed again is not saved. A file that changes therefore shows progress, and the job
  /// scripts requeue on that.
  void record(u64 k, const Case& job, const World& team, const Outcome& outcome,
              std::function<void()> announce);

  /// Saves and announces the cases that still wait.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  void save();
  void save_when_overdue(const std::stop_token& stop);

  /// What is safe, and how to go on, should the run end now.
  std::string account() const;

  Destination destination_;
  const Study& study_;
  ResultsFile file_;
  u64 safe_cases_ = 0;  ///< chosen, measured and on the disk

  std::mutex mutex_;  ///< for all that is here, and for HDF5, which a running case does not use
  std::vector<std::function<void()>> waiting_;
  bool changed_ = false;
  u64 announced_ = 0;
  Clock::time_point due_;
  std::exception_ptr failure_;  ///< of the timer's save
  std::jthread timer_;
};

}  // namespace octopir
