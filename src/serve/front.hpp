// The leader's side of the server: HTTP, the queue, and the batch that the ranks are answering.
#pragma once

#include "serve/routes.hpp"
#include "serve/server.hpp"

namespace octopir {

class Front {
 public:
  /// Listens at once, and refuses lookups until it has a version and is told that it is ready.
  Front(const ServerOptions& options, u64 ranks);
  Front(const Front&) = delete;
  Front& operator=(const Front&) = delete;
  ~Front();

  Versions& versions() { return versions_; }
  Metrics& metrics() { return metrics_; }

  void enter(ServerPhase phase);

  /// Begins to take lookups, for the version that has been offered.
  void open();

  /// How a reload ends. The version that was current is kept for a while.
  void switch_to(const HeldVersion& version);
  void refuse_reload(const Error& error, bool to_be_tried_again);

  /// Refuses the lookups that have waited too long, and withdraws a version that was kept for long
  /// enough. Any thread may call it, also during a pass.
  void keep_time();

  /// For a thread other than the one that is stuck: fails every lookup and the health check, leaves
  /// clients a moment to hear of it, and ends the process with Status::environment.
  [[noreturn]] void give_up(const std::string& why);

  /// Whether no request is under way.
  bool idle() const { return http_.under_way() == 0; }

  struct Batch {
    u64 serial = 0;  ///< of the version that all of it is for
    std::vector<const Wire::Order*> orders;
    Forecast forecast;  ///< of the batch after it, where there are ranks to send it to
  };

  /// The batch that is still unanswered, or else the next. An empty one if `wake()` comes first.
  Batch next_batch(const std::function<bool()>& wake);

  void deliver(std::vector<Bytes> replies);

  /// After the batch failed: refuses its malformed queries, and keeps the others for another pass.
  /// Returns false if there was none, and then fails them all.
  bool find_fault(const Host& host, const Error& error);

 private:
  u64 ranks_;
  u64 keep_seconds_;
  std::atomic<ServerPhase> phase_ = ServerPhase::loading;
  Versions versions_;
  Metrics metrics_;
  Queue queue_;
  Routes routes_;
  HttpServer http_;

  std::mutex mutex_;  ///< for the next two, which the thread that keeps the time uses as well
  std::vector<Job> jobs_;
  std::optional<Stopwatch> kept_for_;
  Stopwatch clock_;
};

}  // namespace octopir
