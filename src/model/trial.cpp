#include "model/trial.hpp"

#include <omp.h>

#include "base/keystream.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "schemes/server.hpp"
#include "schemes/transform.hpp"

namespace octopir::model {
namespace {

/// The first answer finds cold caches, and any one of them can be disturbed.
constexpr u64 kFewestRuns = 3;
constexpr u64 kMostRuns = 7;
constexpr double kEnoughSeconds = 0.08;

/// The rate of memory varies most from one moment to the next, so it gets more runs and more time.
constexpr u64 kBeyondCachesBytes = 128 * kMiB;
constexpr u64 kBeyondCachesEffort = 4;

/// The slowest of more servers than this is little slower.
constexpr u64 kServers = 4;

/// A query of less nominal work than this is made afresh while there is time. One that was used
/// before would find the rows that it selects in the cache.
constexpr double kQuickQueryWork = 0.1e9;

u64 prepared_bytes(const Profile& profile) {
  if (profile.prepared_row_bytes == 0) return 0;
  return profile.setup_stages.back().rows * profile.prepared_row_bytes;
}

/// For one query or a set-up, on a rank that has every row and so exchanges nothing.
Bytes later_stages(std::span<const Stage> stages, Evaluation& evaluation, Parts parts) {
  for (u64 s = 1; s < stages.size(); ++s) {
    parts = as<HasLaterStages>(evaluation).evaluate(s, {0, stages[s].rows}, parts);
  }
  return std::move(parts.front());
}

/// While it lives, OpenMP has the threads of several ranks.
class RanksThreads {
 public:
  explicit RanksThreads(u64 ranks) { omp_set_num_threads(before_ * static_cast<int>(ranks)); }
  RanksThreads(const RanksThreads&) = delete;
  RanksThreads& operator=(const RanksThreads&) = delete;
  ~RanksThreads() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

/// Runs lookups, and keeps each phase's rates.
class Trial {
 public:
  Trial(const Scheme& scheme, ByteView data, u64 ranks)
      : scheme_(scheme),
        server_(make_server(scheme.profile)),
        work_(scheme.profile.work),
        data_(data),
        held_(data),
        ranks_(ranks),
        hint_(scheme.profile.hint_bytes),
        prepared_(prepared_bytes(scheme.profile)) {}

  /// The medians, or of an even number the lower one.
  Rung rung() {
    Rung rung;
    for (u64 phase = 0; phase < kPhases; ++phase) {
      std::vector<double>& rates = rates_.at(phase);
      std::ranges::sort(rates);
      if (!rates.empty()) rung.rates.at(phase) = rates[(rates.size() - 1) / 2];
    }
    return rung;
  }

  void set_up() {
    const RanksThreads threads(ranks_);
    const Stopwatch clock;
    if (const auto* form = dynamic_cast<const HasTransform*>(server_.get())) transform(*form);
    const std::vector<Stage>& stages = scheme_.profile.setup_stages;
    const Range rows{0, stages.front().rows};
    const auto evaluation = as<const HasSetup>(*server_).begin_setup(rows);
    evaluation->scan({rows, held_});
    (hint_.empty() ? prepared_ : hint_) =
        later_stages(stages, *evaluation, evaluation->finish_scan());
    record(Phase::setup, clock.seconds(), share_of(work_.setup));
  }

  void query() {
    const Stopwatch clock;
    request_ = scheme_.client->query(wanted_, {hint_});
    record(Phase::query, clock.seconds(), work_.query);
  }

  /// As in a run, the slowest server counts.
  void answer() {
    const RanksThreads threads(ranks_);
    const std::vector<Stage>& stages = scheme_.profile.stages;
    const Range rows{0, stages.front().rows};
    replies_.assign(scheme_.profile.servers, std::nullopt);
    double first = 0;
    double later = 0;
    const u64 asked = std::max(scheme_.profile.replies_needed, std::min(replies_.size(), kServers));
    for (u64 server = 0; server < asked; ++server) {
      Stopwatch clock;
      const auto evaluation = server_->begin({&request_.queries[server], 1}, rows);
      evaluation->use_prepared(prepared_);
      evaluation->scan({rows, held_});
      Parts parts = evaluation->finish_scan();
      first = std::max(first, clock.lap());
      Bytes reply = later_stages(stages, *evaluation, std::move(parts));
      later = std::max(later, clock.lap());
      replies_[server] = Reply{std::move(reply)};
    }
    record(Phase::scan, work_.later > 0 ? first : first + later,
           share_of(work_.scan) + work_.repeated);
    record(Phase::later, later, share_of(work_.later));
  }

  void decode(u64 block_bytes) {
    const Stopwatch clock;
    const Decoded decoded = scheme_.client->decode(wanted_, request_.secret, replies_);
    record(Phase::decode, clock.seconds(), work_.decode);
    if (!std::ranges::equal(decoded.blocks.front(), data_.first(block_bytes))) {
      fail(Status::bad_reply,
           "{} returned a wrong record in its calibration; check this machine with octopir bench",
           scheme_.profile.name);
    }
  }

 private:
  void transform(const HasTransform& form) {
    const ByteSpan all = transformed_.emplace(data_.size()).bytes();
    parallel_parts({0, all.size()}, [&](Range mine) {
      const Range source = form.source_of(mine);
      form.transform(mine.begin, data_.subspan(source.begin, source.size()),
                     all.subspan(mine.begin, mine.size()));
    });
    held_ = all;
  }

  double share_of(double work) const { return work / static_cast<double>(ranks_); }

  void record(Phase phase, double seconds, double work) {
    if (work > 0) rates_.at(static_cast<u64>(phase)).push_back(seconds / work);
  }

  const Scheme& scheme_;
  std::unique_ptr<const Server> server_;
  const Work& work_;
  ByteView data_;
  ByteView held_;  ///< the same, unless a set-up has transformed it
  std::optional<Pages> transformed_;
  u64 ranks_;
  std::array<u64, 1> wanted_{0};
  Bytes hint_;
  Bytes prepared_;
  Request request_;
  std::vector<std::optional<Reply>> replies_;
  std::array<std::vector<double>, kPhases> rates_;
};

}  // namespace

ByteView Payload::first(u64 bytes) {
  if (!pages_ || pages_->bytes().size() < bytes) {
    // With room for the next scheme's padding.
    const ByteSpan all = pages_.emplace(bytes + bytes / 32).bytes();
    const Keystream stream(0);
    parallel_parts({0, all.size()}, [&](Range mine) {
      stream.fill(mine.begin, all.subspan(mine.begin, mine.size()));
    });
  }
  return pages_->bytes().first(bytes);
}

Rung time_lookup(const Scheme& scheme, Blocks blocks, u64 ranks, Payload& payload,
                 bool with_setup) {
  const Profile& profile = scheme.profile;
  Trial trial(scheme, payload.first(profile.stages.front().input_bytes()), ranks);
  const bool has_setup = !profile.setup_stages.empty();
  if (has_setup && with_setup) trial.set_up();
  trial.query();  // and with it, any tables that a process makes once

  const u64 effort = blocks.total_bytes() >= kBeyondCachesBytes ? kBeyondCachesEffort : 1;
  const Stopwatch clock;
  for (u64 run = 0; run < effort * kMostRuns; ++run) {
    const bool in_time = clock.seconds() < static_cast<double>(effort) * kEnoughSeconds;
    if (!in_time && run >= kFewestRuns) break;
    if (in_time && profile.work.query < kQuickQueryWork) trial.query();
    trial.answer();
    if (in_time && (with_setup || !has_setup)) trial.decode(blocks.bytes);
  }
  Rung rung = trial.rung();
  rung.bytes = static_cast<double>(blocks.total_bytes());
  return rung;
}

}  // namespace octopir::model
