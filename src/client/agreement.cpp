#include "client/agreement.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "client/ballot.hpp"

namespace octopir {
namespace {

void require_distinct(std::span<const Arrival> arrivals) {
  std::map<std::string, const Arrival*> marked;
  for (const Arrival& arrival : arrivals) {
    for (const std::string& mark : arrival.marks) {
      const Arrival* first = marked.try_emplace(mark, &arrival).first->second;
      if (first != &arrival) refuse_twins(first->origin, arrival.origin);
    }
  }
}

Error disagreement(const Ballot& ballot, const Terms& others) {
  const Subject& theirs = ballot.offers.front().shared.subject;
  const Subject& ours = others.wire.subject();
  if (theirs.database != ours.database) {
    return {Status::bad_input,
            fmt::format("{} holds another database (digest {}) than {} ({}); every server needs "
                        "the same one",
                        ballot.origin, abbreviated(theirs.database), others.origin,
                        abbreviated(ours.database))};
  }
  return {Status::bad_input,
          fmt::format(
              "{} has {} than {}; start every server with the same options", ballot.origin,
              theirs == ours ? "another hint or directory" : "another scheme or other parameters",
              others.origin)};
}

/// Servers that collude could outvote an honest one, and name a scheme that they can break
/// together.
void refuse_downgrade(ByteView message, const std::string& origin, const Terms& majority,
                      const Settings& wishes) {
  u64 needed = 0;
  try {
    needed = read_terms(message, origin, wishes).scheme.profile.replies_needed;
  } catch (const Error&) {
    return;  // it offers nothing that this client would take
  }
  if (needed <= majority.scheme.profile.replies_needed) return;
  fail(Status::bad_input,
       "{} offers privacy against {} together, but {} against only {}; start every server with the "
       "same options, or say which you accept with --set scheme.privacy=T",
       origin, counted(needed - 1, "server"), majority.origin,
       majority.scheme.profile.replies_needed - 1);
}

/// An offer that some servers share.
struct Candidate {
  const Offer* offer = nullptr;
  std::vector<u64> servers;
};

/// The most widely held first, and otherwise in the servers' own order.
std::vector<Candidate> candidates_in(std::span<const Ballot> ballots) {
  std::vector<Candidate> candidates;
  for (u64 server = 0; server < ballots.size(); ++server) {
    for (const Offer& offer : ballots[server].offers) {
      auto same = std::ranges::find(candidates, offer.shared,
                                    [](const Candidate& one) { return one.offer->shared; });
      if (same == candidates.end()) same = candidates.insert(same, {&offer});
      if (same->servers.empty() || same->servers.back() != server) same->servers.push_back(server);
    }
  }
  std::ranges::stable_sort(candidates, std::greater{},
                           [](const Candidate& one) { return one.servers.size(); });
  return candidates;
}

Agreement agreement_on(const Candidate& candidate, std::span<const Ballot> ballots,
                       const Wishes& wishes) {
  const Ballot& first = ballots[candidate.servers.front()];
  Agreement agreed{terms_of(*candidate.offer, first.origin, wishes.settings), candidate.servers};
  for (const u64 server : candidate.servers) {
    for (const Offer& offer : ballots[server].offers) {
      if (offer.shared == candidate.offer->shared) agreed.terms.wire.narrow(offer.limits);
    }
  }
  if (wishes.trust) agreed.statement = first.statements.at(agreed.terms.head.digest);
  return agreed;
}

bool is_majority(const std::vector<u64>& servers, std::span<const Ballot> ballots) {
  const auto votes = [](const Ballot& ballot) { return !ballot.offers.empty(); };
  return 2 * servers.size() > static_cast<u64>(std::ranges::count_if(ballots, votes));
}

/// The newest version that a majority and enough servers have. If there is none, the most widely
/// held, whose faults the caller reports.
Agreement elect(std::span<const Ballot> ballots, const Wishes& wishes) {
  const std::vector<Candidate> candidates = candidates_in(ballots);
  if (candidates.empty()) throw Error(ballots.front().objection.value());
  std::optional<Agreement> newest;
  for (const Candidate& candidate : candidates) {
    if (!is_majority(candidate.servers, ballots)) break;
    try {
      Agreement agreed = agreement_on(candidate, ballots, wishes);
      const u64 needed = std::min<u64>(agreed.terms.scheme.profile.replies_needed, ballots.size());
      if (agreed.servers.size() < needed) continue;
      if (!newest || agreed.terms.head.header.version > newest->terms.head.header.version) {
        newest = std::move(agreed);
      }
    } catch (const Error&) {
      continue;  // another version may do
    }
  }
  return newest ? std::move(*newest) : agreement_on(candidates.front(), ballots, wishes);
}

}  // namespace

Agreement accept_terms(const Arrival& arrival, const Wishes& wishes, const Memory& memory,
                       const Warn& warn) {
  return elect(ballots_of({&arrival, 1}, wishes, memory, warn), wishes);
}

Agreement agree_on_terms(std::span<const Arrival> arrivals, const Wishes& wishes,
                         const Memory& memory, const Warn& warn) {
  require_distinct(arrivals);
  const std::vector<Ballot> ballots = ballots_of(arrivals, wishes, memory, warn);
  Agreement agreed = elect(ballots, wishes);
  const Terms& terms = agreed.terms;

  std::vector<Error> failures;
  for (u64 server = 0; server < ballots.size(); ++server) {
    if (std::ranges::binary_search(agreed.servers, server)) continue;
    const Ballot& ballot = ballots[server];
    failures.push_back(ballot.objection ? *ballot.objection : disagreement(ballot, terms));
    if (!ballot.offers.empty() && !is_majority(agreed.servers, ballots))
      throw Error(failures.back());
    refuse_downgrade(arrivals[server].message, ballot.origin, terms, wishes.settings);
  }
  const Profile& profile = terms.scheme.profile;
  if (profile.servers != arrivals.size()) {
    fail(Status::bad_input, "{} uses {} with {}, but there {} {}; give one URL for each server",
         terms.origin, profile.name, counted(profile.servers, "server"),
         arrivals.size() == 1 ? "is" : "are", counted(arrivals.size(), "URL"));
  }
  bear_failures(failures, agreed.servers.size(), profile, warn);
  return agreed;
}

void refuse_twins(const std::string& one, const std::string& other) {
  fail(Status::bad_input,
       "{} and {} are the same server, which would learn what is asked for; give servers that "
       "different operators run",
       one, other);
}

void bear_failures(std::span<const Error> failures, u64 left, const Profile& profile,
                   const Warn& warn) {
  if (failures.empty()) return;
  const bool fatal = left < profile.replies_needed;
  for (const Error& failure : failures.subspan(fatal ? 1 : 0)) warn(failure.what());
  if (!fatal) return;
  if (profile.replies_needed == profile.servers) throw Error(failures.front());
  fail(failures.front().status(), "{} of {} servers can be used, and {} needs {}: {}", left,
       profile.servers, profile.name, profile.replies_needed, failures.front().what());
}

}  // namespace octopir
