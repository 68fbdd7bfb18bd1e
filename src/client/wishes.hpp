// What the user insists on, whatever the servers say.
#pragma once

#include "client/trust.hpp"
#include "protocol/terms.hpp"
#include "schemes/batches.hpp"

namespace octopir {

/// What a client takes on a server's word, unless `run.memory_bytes` says otherwise.
inline constexpr u64 kDefaultClientBytes = 2 * kGiB;

struct Wishes {
  Settings settings = Settings();  ///< `run.memory_bytes`, and [scheme] as in rebuild_scheme
  std::optional<Digest> digest;    ///< of the database; any other is Status::bad_reply
  std::optional<Trust> trust;      ///< likewise any that this publisher has not signed
  std::optional<u64> max_bytes;    ///< for every lookup, as Target::max_bytes
  u64 refresh_seconds = 60;        ///< for which a session goes by the terms that it has heard
};

/// Refuses a database that the user did not ask for.
void require_digest(const Digest& found, const std::string& origin, const Wishes& wishes);

/// Refuses terms whose messages for one lookup would together pass the user's limit.
void require_affordable(const Terms& terms, const Wishes& wishes);

/// The same, for a batch.
void require_affordable(const Terms& terms, const Batching& batching, const Wishes& wishes);

/// The same, for one download.
void require_affordable(const Terms& terms, const Download& download, const Wishes& wishes);

}  // namespace octopir
