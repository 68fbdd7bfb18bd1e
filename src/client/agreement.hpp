// Which terms a client takes, when it trusts none of the servers that offer them.
#pragma once

#include "client/errands.hpp"
#include "protocol/parameters.hpp"
#include "protocol/terms.hpp"

namespace octopir {

/// What a client takes on a server's word, unless `run.memory_bytes` says otherwise.
inline constexpr u64 kDefaultClientBytes = 2 * kGiB;

/// What the user insists on.
struct Wishes {
  Settings settings = Settings();  ///< `run.memory_bytes`, and [scheme] as in rebuild_scheme
  std::optional<Digest> digest;    ///< of the database; any other is Status::bad_reply
};

/// Refuses a database that the user did not ask for.
void require_digest(const Digest& found, const std::string& origin, const Wishes& wishes);

/// The terms of one informant, if they meet the wishes.
Terms accept_terms(const Arrival& arrival, const Wishes& wishes);

struct Agreement {
  Terms terms;
  std::vector<u64> servers;  ///< that offer them
};

/// From an arrival for each server. Twins are refused. A scheme that can spare servers goes on
/// without those that are dead or disagree with the majority.
Agreement agree_on_terms(std::span<const Arrival> arrivals, const Wishes& wishes, const Warn& warn);

[[noreturn]] void refuse_twins(const std::string& one, const std::string& other);

/// Warns of each failure if the `left` other servers are enough, and otherwise fails as the first.
void bear_failures(std::span<const Error> failures, u64 left, const Profile& profile,
                   const Warn& warn);

/// Refuses terms whose messages for one lookup would together pass the user's limit.
void require_affordable(const Terms& terms, const Wishes& wishes);

/// The same, for one download.
void require_affordable(const Terms& terms, const Download& download, const Wishes& wishes);

}  // namespace octopir
