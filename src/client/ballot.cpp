#include "client/ballot.hpp"

#include <set>
#include <utility>

namespace octopir {
namespace {

using Signatures = std::map<Digest, std::set<Bytes>>;  // by database

/// A signature speaks of a digest, whoever carries it. So one server's serves for all, and
/// operators need not take a renewed one on the same day.
Statement vouch_for(const Offer& offer, const std::string& origin, const Signatures& all,
                    const Trust& trust, const Memory& memory) {
  const Subject& subject = offer.shared.subject;
  if (subject.message_version == 1) {
    fail(Status::bad_reply,
         "{} holds a database of version 1, which has no signature and whose records cannot be "
         "checked; its publisher must pack it with --layout paged, and sign it",
         origin);
  }
  try {
    return vet(offer.signature, subject.database, origin, trust, memory);
  } catch (const Error&) {
    for (const Bytes& other : all.at(subject.database)) {
      try {
        return vet(other, subject.database, origin, trust, memory);
      } catch (const Error&) {
        continue;  // the fault of its own signature is the one to report
      }
    }
    throw;
  }
}

}  // namespace

std::vector<Ballot> ballots_of(std::span<const Arrival> arrivals, const Wishes& wishes,
                               const Memory& memory, const Warn& warn) {
  std::vector<Ballot> ballots;
  Signatures signatures;
  for (const Arrival& arrival : arrivals) {
    Ballot& ballot =
        ballots.emplace_back(Ballot{.origin = arrival.origin, .objection = arrival.failure});
    try {
      if (!arrival.failure) ballot.offers = offers_in(arrival.message, arrival.origin);
    } catch (const Error& error) {
      ballot.objection = error;
    }
    for (const Offer& offer : ballot.offers) {
      signatures[offer.shared.subject.database].insert(offer.signature);
    }
  }

  for (Ballot& ballot : ballots) {
    bool lost_first = false;
    for (Offer& offer : std::exchange(ballot.offers, {})) {
      const Digest database = offer.shared.subject.database;
      try {
        require_digest(database, ballot.origin, wishes);
        if (wishes.trust) {
          ballot.statements[database] =
              vouch_for(offer, ballot.origin, signatures, *wishes.trust, memory);
        }
        ballot.offers.push_back(std::move(offer));
      } catch (const Error& error) {
        if (!ballot.objection) ballot.objection = error;
        lost_first = lost_first || ballot.offers.empty();
      }
    }
    if (lost_first && !ballot.offers.empty() && !wishes.digest) {
      warn(fmt::format("passing over a version: {}", ballot.objection->what()));
    }
  }
  return ballots;
}

}  // namespace octopir
