// Where a layout meets a scheme: targets become blocks and those become queries, and replies go the
// same way back. It knows nothing of messages.
#pragma once

#include "client/results.hpp"
#include "schemes/scheme.hpp"

namespace octopir {

/// Each lookup fetches Layout::blocks_per_lookup() blocks, whether or not its record exists.
class Retrieval {
 public:
  using AllReplies = std::vector<std::vector<std::optional<Reply>>>;  ///< [query][server]

  /// The scheme outlives this.
  Retrieval(const Scheme& scheme, const Directory& directory, std::span<const Target> targets);

  /// Goes on from save() of one lookup, with the same scheme and shape. Other bytes are bad input,
  /// which messages call `shown_as`.
  Retrieval(const Scheme& scheme, const Shape& shape, ByteView saved, const std::string& shown_as);

  const std::vector<Address>& addresses() const { return addresses_; }

  /// How many each server gets.
  u64 queries() const;

  /// Fresh queries, by [server][query].
  std::vector<std::vector<Query>> make_queries(Hint hint);

  /// All that decode() needs after make_queries(): what was asked for, and the queries' secrets.
  Secret save() const;

  /// Each query has the replies that the profile needs. Those that are wrong become a `problem`.
  LookupResults decode(const AllReplies& replies) const;

  /// For replies that are too few.
  LookupResults give_up(const AllReplies& replies, const std::string& problem) const;

 private:
  Range blocks_of_query(u64 query) const;
  Range lookups_of(u64 query) const;
  Wanted wanted_by(u64 query) const;
  void add(Address address);
  LookupResults count_traffic(const AllReplies& replies) const;
  Digest seal(ByteView state) const;

  const Scheme* scheme_;
  Shape shape_;
  std::vector<Address> addresses_;
  std::vector<u64> wanted_;      ///< the blocks of all addresses
  std::vector<Secret> secrets_;  ///< for each query
};

}  // namespace octopir
