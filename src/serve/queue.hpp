// Lookups on their way from the threads that speak HTTP to the one that speaks MPI.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "base/stopwatch.hpp"
#include "net/http_server.hpp"
#include "serve/host.hpp"
#include "serve/version.hpp"
#include "serve/weight.hpp"

namespace octopir {

struct Job {
  HeldVersion version;
  Wire::Order order;
  Responder responder;
  Stopwatch waited;

  u64 weight() const { return weight_of(order, version->wire); }
  bool is_list() const { return weight() > 1; }
};

struct QueueLimits {
  u64 length = 1024;             ///< by weight
  u64 batch = kUsualPassWeight;  ///< likewise
  u64 wait_seconds = 300;
};

/// Lists get at most half of the queue, and take turns with single lookups, which therefore wait
/// for one pass of lists at most.
class Queue {
 public:
  explicit Queue(QueueLimits limits) : limits_(limits) {}

  /// Takes the job, or if there is no room, refuses it with a 503.
  void add(Job job);

  /// Waits for the next batch, which is for one version and form, and leaves out jobs that were
  /// abandoned. Returns an empty one when there is no job and `wake()`, which is asked forty times
  /// a second.
  std::vector<Job> take(const std::function<bool()>& wake);

  /// What `take` will give next if nothing leaves the queue meanwhile, provided that is a full
  /// batch of single lookups for `version`. Later arrivals cannot join such a batch.
  Forecast forecast(const HeldVersion& version) const;

  /// Refuses the jobs that have waited too long.
  void expire();

  /// Tells it that a batch is done, before its replies go out.
  void note_pass(u64 lookups, double seconds);

  /// Refuses the jobs that wait, and all later ones.
  void close();

  u64 size() const;

 private:
  bool has_room_for(const Job& job) const;
  std::vector<Job> take_locked();
  void expire_locked();

  QueueLimits limits_;
  mutable std::mutex mutex_;
  std::condition_variable arrival_;
  std::deque<Job> jobs_;
  bool closed_ = false;
  bool lists_went_last_ = false;

  u64 expected_ = 0;  ///< how many clients were active during the last pass
  std::chrono::steady_clock::time_point expected_by_;
};

}  // namespace octopir
