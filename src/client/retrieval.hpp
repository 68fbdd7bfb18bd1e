// Where a layout meets a scheme: targets become blocks and those become queries, and replies go the
// same way back. It knows nothing of messages.
#pragma once

#include "client/batching.hpp"
#include "client/results.hpp"

namespace octopir {

/// `given`, or without it, the greatest of the targets' own.
std::optional<u64> common_max_bytes(std::span<const Target> targets, std::optional<u64> given);

/// Each lookup fetches as many blocks, whether or not its record exists.
class Retrieval {
 public:
  using AllReplies = std::vector<std::vector<std::optional<Reply>>>;  ///< [query][server]

  /// The scheme and the directory outlive this. All the targets get their common_max_bytes.
  Retrieval(const Scheme& scheme, const Directory& directory, std::span<const Target> targets,
            std::optional<u64> max_bytes = {});

  /// Goes on from save(), with the same terms and directory. Other bytes are
  /// bad input, which messages call `shown_as`.
  static Retrieval restored(const Terms& terms, const Directory& directory, ByteView saved,
                            const std::string& shown_as);

  /// The same for one lookup in a layout that needs no directory.
  Retrieval(const Scheme& scheme, const Shape& shape, ByteView saved, const std::string& shown_as);

  /// Whether bytes from save() are for the first of those two.
  static bool needs_directory(ByteView saved);

  /// Makes the lookups one batch, which fails as a whole. Until then they travel as if each had a
  /// client of its own.
  void gather(const Batching& batching);

  const std::vector<Address>& addresses() const { return addresses_; }

  /// How many each server gets.
  u64 queries() const;

  /// The Form of those queries.
  u64 coded_size() const { return coded_ ? coded_->profile.blocks_per_query : 0; }

  /// Fresh queries, by [server][query].
  std::vector<std::vector<Query>> make_queries(Hint hint);

  /// All that decode() needs after make_queries(): what was asked for, and the queries' secrets.
  Secret save() const;

  /// Each query has the replies that the profile needs. Those that are wrong become a `problem`.
  /// Where blocks prove themselves, all that came are checked before any record is looked for, and
  /// one that is wrong fails every lookup.
  LookupResults decode(const AllReplies& replies) const;

  /// For replies that are too few.
  LookupResults give_up(const AllReplies& replies, const std::string& problem) const;

 private:
  const Scheme& carrier() const { return coded_ ? *coded_ : *scheme_; }
  Range blocks_of_query(u64 query) const;
  Range lookups_of(u64 query) const;
  Wanted wanted_by(u64 query) const;
  void add(Address address);
  LookupResults count_traffic(const AllReplies& replies) const;
  void verify(u64 query, const Decoded& decoded) const;
  void extract(LookupResults& results) const;

  const Scheme* scheme_;
  const Directory* directory_ = nullptr;  ///< if it proves blocks
  Shape shape_;
  u64 each_;  ///< blocks of a lookup
  bool gathered_ = false;
  std::optional<Scheme> coded_;
  std::vector<Address> addresses_;
  std::vector<u64> wanted_;      ///< the blocks that the queries ask for
  std::vector<u64> places_;      ///< as in LookupResults
  std::vector<Secret> secrets_;  ///< for each query
};

}  // namespace octopir
