// One server: a group of ranks that holds the database, and answers batches of queries together.
// Every command that evaluates does so through this.
#pragma once

#include "engine/gpu/gpu.hpp"
#include "engine/scanner.hpp"
#include "store/database.hpp"

namespace octopir {

struct Answer {
  std::vector<Reply> replies;  ///< on the leader
  Phases seconds;
};

/// All but `hardware` is collective, and fails with a SharedError.
class Answerer {
 public:
  /// Loads the shards, and what a set-up leaves on the ranks. The scheme and the database outlive
  /// this.
  Answerer(const Ranks& group, const Scheme& scheme, const Database& database,
           const Resources& resources);

  /// For one of a job's several servers, whose ranks have claimed their GPUs together.
  Answerer(Ranks group, const Scheme& scheme, const Database& database, u64 memory_bytes,
           const std::optional<Gpu>& gpu);

  /// Broadcasts the leader's `batch`, and runs the scheme's stages. On every rank the batch has the
  /// same length, and queries of the profile's size.
  Answer answer(std::span<Query> batch) const { return answer(batch, scheme_.profile); }

  /// The same, where `form` may also be one of the scheme's batch codes.
  Answer answer(std::span<Query> batch, const Profile& form) const;

  /// The hint, on the leader: from the cache, or else computed and stored there.
  Bytes hint() const;

  /// Runs the scheme's set-up stages, if they make a hint.
  Bytes compute_hint() const;

  /// Whether the cache has spared it part of its set-up, the hint included. It is not collective.
  bool used_cache() const { return used_cache_; }

  /// The time of a plain read of this rank's shard, which bounds that of a scan.
  double seconds_to_read() const;

  Hardware hardware(u64 batch) const { return scanner_->hardware(batch); }

 private:
  /// Gives a part for each query, or one for the set-up's empty batch. With `result_bytes`, the
  /// last exchange brings that much to the leader. Without, each rank keeps what its last stage
  /// made.
  Parts run_stages(const Profile& form, std::vector<Stage> stages, std::optional<u64> result_bytes,
                   std::span<const Query> batch, Phases& seconds) const;

  Ranks group_;
  const Scheme& scheme_;
  std::shared_ptr<const Database> database_;  ///< as the scheme holds it
  std::unique_ptr<Scanner> scanner_;
  mutable bool used_cache_ = false;
};

}  // namespace octopir
