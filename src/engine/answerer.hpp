// One server: a group of ranks that holds the database, and answers batches of queries together.
// Every command that evaluates does so through this.
#pragma once

#include "engine/gpu/gpu.hpp"
#include "engine/passes.hpp"
#include "store/database.hpp"

namespace octopir {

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

  /// Runs the scheme's stages on the leader's `batch`. The other ranks' batches are not looked at.
  Answer answer(std::span<const Query> batch) const { return answer(batch, scheme_.profile); }

  /// The same, where `form` may also be one of the scheme's batch codes. The leader's `next` batch,
  /// of the same form, travels to the ranks while they scan for this one.
  Answer answer(std::span<const Query> batch, const Profile& form,
                std::span<const Query> next = {}) const;

  /// Answers what the last call was given as `next`, even if that call failed.
  Answer answer_next(const Profile& form, std::span<const Query> next = {}) const;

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
  /// What the set-up's last stage makes on this rank, or its hint on the leader.
  Bytes set_up() const;

  Ranks group_;
  const Scheme& scheme_;
  std::shared_ptr<const Database> database_;  ///< as the scheme holds it
  std::unique_ptr<Scanner> scanner_;
  std::unique_ptr<Passes> passes_;
  mutable bool used_cache_ = false;
};

}  // namespace octopir
