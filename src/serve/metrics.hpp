// What a server counts, in Prometheus's text format. None of it depends on what was asked for.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

#include "base/stopwatch.hpp"
#include "serve/version.hpp"

namespace octopir {

/// Threads may share it.
class Metrics {
 public:
  explicit Metrics(u64 ranks) : ranks_(ranks) {}

  /// `status` is 0 for a request that was dropped.
  void count_request(unsigned status);
  void count_lookup(double seconds);
  void count_batch(u64 queries, double seconds);

  void begin_reload();

  /// Returns how long it took.
  double end_reload(bool loaded);

  struct Gauges {
    bool ready = false;
    u64 queued = 0;
    std::vector<HeldVersion> versions;  ///< the current one first
  };

  std::string as_text(const Gauges& now) const;

 private:
  static constexpr std::array kBucketSeconds{0.001, 0.003, 0.01, 0.03, 0.1,  0.3,
                                             1.0,   3.0,   10.0, 30.0, 100.0};

  struct Reloads {
    u64 loaded = 0;
    u64 refused = 0;
    std::optional<Stopwatch> under_way;
    bool last_loaded = true;
    double last_seconds = 0;
    std::chrono::system_clock::time_point last_ended;

    std::string as_text() const;
  };

  u64 ranks_;
  mutable std::mutex mutex_;
  std::map<unsigned, u64> requests_;
  std::array<u64, kBucketSeconds.size()> lookups_within_{};
  u64 lookups_ = 0;
  double lookup_seconds_ = 0;
  u64 batches_ = 0;
  u64 queries_ = 0;
  double batch_seconds_ = 0;
  Reloads reloads_;
};

}  // namespace octopir
