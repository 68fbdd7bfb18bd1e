// All the servers of a scheme inside one job, with rank 0 as their client.
//
// This measures what non-colluding servers cost. It gives no privacy: one job sees everything.
#pragma once

#include <optional>
#include <vector>

#include "engine/answerer.hpp"
#include "study/placement.hpp"

namespace octopir {

enum class Behaviour {
  honest,
  silent,  ///< sends no reply
  random,  ///< sends random bytes
  stale,   ///< answers from another database, the same one as every other stale server
};

struct DeploymentOptions {
  Resources resources;
  std::vector<Behaviour> behaviour;  ///< of each server
  bool baseline = false;             ///< time a plain read of the shard before each answer
};

/// What one pass gave. Only rank 0's is filled in.
struct Round {
  std::vector<std::vector<std::optional<Reply>>> replies;  ///< [query][server]
  std::vector<Phases> phases;  ///< [rank]; when taking turns, of the slowest turn
  double answer_seconds = 0;   ///< of the slowest server
  double read_seconds = 0;     ///< the baseline, likewise
};

/// All but `used_cache` and `hardware` is collective, and fails with a SharedError.
class Deployment {
 public:
  /// Splits the ranks into groups and loads the shards. The scheme and the database outlive this.
  Deployment(const Ranks& world, const Scheme& scheme, const Database& database,
             DeploymentOptions options);

  /// Takes rank 0's `batch` of queries for each server, `queries[server][query]`, to that server's
  /// group and to no other, and brings the replies back. Every rank gives the batch's length.
  Round ask(u64 batch, std::vector<std::vector<Query>> queries) const {
    return ask(scheme_.profile, batch, std::move(queries));
  }

  /// The same, where `form` may also be one of the scheme's batch codes.
  Round ask(const Profile& form, u64 batch, std::vector<std::vector<Query>> queries) const;

  /// The hint, on rank 0.
  Bytes hint() const;

  /// The time of a plain read of the shards, on the slowest rank.
  double seconds_to_read() const;

  /// This rank's.
  bool used_cache() const {
    return (honest_ && honest_->used_cache()) || (stale_ && stale_->used_cache());
  }
  Hardware hardware(u64 batch) const { return answerer_of(servers_.begin).hardware(batch); }

 private:
  /// Queries and replies by [server][query]. A rank fills the entries of the servers that it plays.
  using Queries = std::vector<std::vector<Query>>;
  using ServerReplies = std::vector<std::vector<Reply>>;

  struct Turn {
    Phases phases;
    double read_seconds = 0;
  };

  const Answerer& answerer_of(u64 server) const;
  u64 leader_of(u64 server) const { return placement_.ranks_of(server).begin; }

  /// Runs work that is collective within each group, and shares a failure with the other groups.
  void in_groups(const std::function<void()>& work) const;

  void load_shards(const Database& database, std::optional<Gpu> gpu);
  void deliver(const Profile& form, u64 batch, Queries& queries) const;
  Turn play(const Profile& form, u64 server, std::span<Query> batch,
            std::vector<Reply>& replies) const;
  void bring_back(const Profile& form, u64 batch, ServerReplies& replies) const;
  void record_slowest(std::span<const Turn> turns, Round& round) const;

  Ranks world_;
  const Scheme& scheme_;
  DeploymentOptions options_;
  Placement placement_;
  Range servers_;  ///< that this rank plays
  Ranks group_;
  std::unique_ptr<Database> other_database_;
  std::optional<Answerer> honest_;
  std::optional<Answerer> stale_;
};

}  // namespace octopir
