// Many blocks at once: the few sizes that a batch can have, and the queries that fetch one.
#pragma once

#include <array>

#include "schemes/scheme.hpp"

namespace octopir {

/// A server learns which of these was used, and no more of how many keys a list has.
inline constexpr std::array<u64, 4> kBatchSizes{1, 8, 64, 256};
inline constexpr u64 kSmallestBatch = kBatchSizes[1];
inline constexpr u64 kLargestBatch = kBatchSizes.back();

/// The smallest size that holds `count`. Beyond the largest, it is a multiple of that.
constexpr u64 padded_count(u64 count) {
  for (const u64 size : kBatchSizes) {
    if (count <= size) return size;
  }
  return round_up(count, kLargestBatch);
}

/// What one client is after.
struct Demand {
  u64 lookups = 1;
  u64 blocks_each = 1;
  bool paged = false;  ///< then each part of a record counts towards the size, and not each lookup
  u64 database_blocks = ~u64{0};
};

/// How many blocks it fetches. A batch that would be larger than the database fetches all of that.
u64 padded_blocks(const Demand& demand);

/// The batch code over `base`: a scheme of its own, of which one query fetches `size` blocks. It
/// has the same stages, so it runs on the same shards. There is none if the scheme's replies are
/// not shares, if the size is not 64 or 256, or if the database has no more rows than its reply.
std::optional<Profile> coded_profile(const Profile& base, u64 size);

std::unique_ptr<const Client> make_coded_client(const Profile& coded);

/// What each server gets for a batch, which is also what the batch costs.
struct Batching {
  Profile profile;  ///< the scheme's own, or its batch code's, whose `work` has the same units
  u64 blocks = 0;
  u64 queries = 0;
  u64 coded_size = 0;  ///< 0 for plain queries

  /// Over all the servers, without any public key.
  u64 query_bytes() const { return queries * profile.servers * profile.query_bytes; }
  u64 reply_bytes() const { return queries * profile.servers * profile.reply_bytes; }
};

/// For exactly so many blocks.
Batching batching_for(const Profile& base, u64 blocks, bool may_code);

}  // namespace octopir
