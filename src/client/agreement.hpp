// Which terms a client takes, when it trusts none of the servers that offer them.
#pragma once

#include "client/errands.hpp"
#include "client/wishes.hpp"
#include "protocol/parameters.hpp"
#include "protocol/terms.hpp"

namespace octopir {

struct Agreement {
  Terms terms;
  std::vector<u64> servers;            ///< that offer them
  std::optional<Statement> statement;  ///< where the wishes trust a publisher
};

/// The newest version of one informant that meets the wishes.
Agreement accept_terms(const Arrival& arrival, const Wishes& wishes, const Memory& memory,
                       const Warn& warn);

/// From an arrival for each server: the newest version that a majority offers, and that enough do.
/// Twins are refused. A scheme that can spare servers goes on without those that are dead or
/// disagree.
Agreement agree_on_terms(std::span<const Arrival> arrivals, const Wishes& wishes,
                         const Memory& memory, const Warn& warn);

[[noreturn]] void refuse_twins(const std::string& one, const std::string& other);

/// Warns of each failure if the `left` other servers are enough, and otherwise fails as the first.
void bear_failures(std::span<const Error> failures, u64 left, const Profile& profile,
                   const Warn& warn);

}  // namespace octopir
