// What each server puts to the vote: those of its offers that the user's wishes allow.
#pragma once

#include "client/errands.hpp"
#include "client/wishes.hpp"
#include "protocol/parameters.hpp"

namespace octopir {

struct Ballot {
  std::string origin;
  std::vector<Offer> offers;
  std::map<Digest, Statement> statements;  ///< for each, where the wishes trust a publisher
  std::optional<Error> objection;          ///< to the server, or to the first offer left out
};

/// One for each arrival of terms.
std::vector<Ballot> ballots_of(std::span<const Arrival> arrivals, const Wishes& wishes,
                               const Memory& memory, const Warn& warn);

}  // namespace octopir
