// The client's side of one pass: from the records that it wants to queries, and from replies back.
#pragma once

#include <span>

#include "client/targets.hpp"
#include "schemes/scheme.hpp"

namespace octopir {

/// How one lookup ended.
struct Fetched {
  Bytes record;         ///< as decoded
  bool found = false;   ///< whether the database has such a record; look at `problem` first
  std::string problem;  ///< why it is wrong or missing; empty if it matches the database
  u64 query_bytes = 0;  ///< of the messages that carried it, over all servers
  u64 reply_bytes = 0;
};

/// Each lookup fetches Shape::blocks_per_lookup() blocks, whether or not its record exists.
class Lookups {
 public:
  /// A file name that is not in the directory is fetched like any other, from block 0.
  Lookups(const Scheme& scheme, const Directory& directory, std::span<const Target> targets);

  /// Goes on from save(), with the same scheme and shape. Other bytes are bad input, which messages
  /// call `shown_as`.
  Lookups(const Scheme& scheme, const Shape& shape, ByteView saved, const std::string& shown_as);

  /// How many queries a server gets for this many lookups: fewer where a query bundles them.
  static u64 queries_for(const Profile& profile, const Shape& shape, u64 lookups) {
    return ceil_div(lookups * shape.blocks_per_lookup(), profile.blocks_per_query);
  }

  /// How many each server gets for these.
  u64 queries() const { return queries_for(scheme_.profile, shape_, targets_.size()); }

  /// Fresh queries, by [server][query].
  std::vector<std::vector<Query>> make_queries(Hint hint);

  /// All that decode() needs after make_queries(): what was asked for, and the queries' secrets.
  Secret save() const;

  /// Takes the replies to all queries, by [query][server]. Those that cannot be decoded become a
  /// `problem`.
  void decode(const std::vector<std::vector<std::optional<Reply>>>& replies);

  /// What was decoded, for each target.
  std::vector<Fetched> results() && { return std::move(fetched_); }

  /// The same, compared with the database itself, which only a local client can do.
  std::vector<Fetched> verify(const Database& database) &&;

  const std::vector<Target>& targets() const { return targets_; }

  /// In order, each once.
  const std::vector<u64>& suspects() const { return suspects_; }

 private:
  Range blocks_of_query(u64 query) const;
  Range blocks_of_lookup(u64 lookup) const;
  Range lookups_of(u64 query) const;
  Wanted wanted_by(u64 query) const;
  void decode_blocks(u64 query, Replies replies);
  void extract(u64 lookup);
  Digest seal(ByteView state) const;

  const Scheme& scheme_;
  Shape shape_;
  std::vector<Target> targets_;
  std::vector<Location> locations_;  ///< for each lookup; unused in the keyed layout
  std::vector<u64> wanted_;          ///< the blocks of all lookups
  std::vector<Secret> secrets_;      ///< for each query
  std::vector<Bytes> blocks_;
  std::vector<Fetched> fetched_;
  std::vector<u64> suspects_;
};

}  // namespace octopir
