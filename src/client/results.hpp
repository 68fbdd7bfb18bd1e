// How lookups ended, and the verdict on them.
#pragma once

#include <set>

#include "layout/layout.hpp"

namespace octopir {

struct Fetched {
  Bytes record;          ///< as decoded
  bool found = false;    ///< whether the database has such a record; look at `problem` first
  std::string problem;   ///< why the replies are wrong or too few; empty if they are not
  std::string too_long;  ///< why a record that was found has not come whole; empty if it has
  u64 query_bytes = 0;   ///< of the scheme's queries that carried it, over all servers
  u64 reply_bytes = 0;
};

struct LookupResults {
  std::vector<Address> addresses;  ///< [lookup]
  std::vector<Fetched> fetched;    ///< likewise
  std::vector<Bytes> blocks;       ///< as retrieved
  std::vector<u64> places;         ///< among those, of each block of each address in turn
  std::set<u64> suspects;          ///< servers whose replies were found to be wrong

  /// The record of the first lookup, if require_records lets it pass.
  Bytes record() &&;
};

/// Fails if a lookup has a problem.
void require_sound(std::span<const Target> targets, std::span<const Fetched> fetched);

/// Fails unless each lookup gave a record. A wrong reply comes first: it must never pass for a key
/// that is not there.
void require_records(std::span<const Target> targets, std::span<const Fetched> fetched);

}  // namespace octopir
