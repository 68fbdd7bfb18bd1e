#include "client/agreement.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace octopir {
namespace {

u64 limit_in(const Wishes& wishes) {
  return wishes.settings.byte_count("run.memory_bytes", 1).value_or(kDefaultClientBytes);
}

void require_distinct(std::span<const Arrival> arrivals) {
  std::map<std::string, const Arrival*> marked;
  for (const Arrival& arrival : arrivals) {
    for (const std::string& mark : arrival.marks) {
      const Arrival* first = marked.try_emplace(mark, &arrival).first->second;
      if (first != &arrival) refuse_twins(first->origin, arrival.origin);
    }
  }
}

/// Why a server has no vote, if it has none.
std::optional<Error> disqualification(const Arrival& arrival, const Wishes& wishes) try {
  if (arrival.failure || !wishes.digest) return arrival.failure;
  const Opened opened(arrival.message, Kind::terms, arrival.origin);
  require_digest(opened.subject().database, arrival.origin, wishes);
  return std::nullopt;
} catch (const Error& error) {
  return error;
}

Error disagreement(ByteView message, const std::string& origin, const Terms& others) {
  try {
    const Subject theirs = Opened(message, Kind::terms, origin).subject();
    const Subject& ours = others.wire.subject();
    if (theirs.database != ours.database) {
      fail(Status::bad_input,
           "{} holds another database (digest {}) than {} ({}); every server needs the same one",
           origin, abbreviated(theirs.database), others.origin, abbreviated(ours.database));
    }
    fail(Status::bad_input, "{} has {} than {}; start every server with the same options", origin,
         theirs == ours ? "another hint or directory" : "another scheme or other parameters",
         others.origin);
  } catch (const Error& error) {
    return error;
  }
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

}  // namespace

void require_digest(const Digest& found, const std::string& origin, const Wishes& wishes) {
  if (wishes.digest.value_or(found) == found) return;
  fail(Status::bad_reply,
       "{} holds another database than the one asked for: its digest is {}, not {}; check the "
       "source and the digest",
       origin, hex(found), hex(*wishes.digest));
}

Terms accept_terms(const Arrival& arrival, const Wishes& wishes) {
  if (const auto why = disqualification(arrival, wishes)) throw Error(*why);
  return read_terms(arrival.message, arrival.origin, wishes.settings);
}

Agreement agree_on_terms(std::span<const Arrival> arrivals, const Wishes& wishes,
                         const Warn& warn) {
  require_distinct(arrivals);
  std::vector<std::optional<Error>> excluded;
  std::vector<const Arrival*> voters;
  for (const Arrival& arrival : arrivals) {
    if (!excluded.emplace_back(disqualification(arrival, wishes))) voters.push_back(&arrival);
  }
  if (voters.empty()) throw Error(*excluded.at(0));

  const auto votes = [&](const Arrival* offer) -> u64 {
    return std::ranges::count(voters, offer->message, &Arrival::message);
  };
  const Arrival* best = std::ranges::max(voters, {}, votes);
  Agreement agreed{accept_terms(*best, wishes)};
  const Terms& terms = agreed.terms;

  std::vector<Error> failures;
  for (u64 server = 0; server < arrivals.size(); ++server) {
    const Arrival& arrival = arrivals[server];
    if (excluded[server]) {
      failures.push_back(*excluded[server]);
    } else if (arrival.message == terms.message) {
      agreed.servers.push_back(server);
      continue;
    } else {
      failures.push_back(disagreement(arrival.message, arrival.origin, terms));
      if (2 * votes(best) <= voters.size()) throw Error(failures.back());  // there is no majority
    }
    refuse_downgrade(arrival.message, arrival.origin, terms, wishes.settings);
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

void require_affordable(const Terms& terms, const Wishes& wishes) {
  const u64 limit = limit_in(wishes);
  const u64 servers = terms.scheme.profile.servers;
  u64 left = limit;
  for (const auto& [count, bytes] : {std::pair{u64{1}, terms.directory.content_bytes},
                                     {1, terms.hint.content_bytes},
                                     {servers, terms.wire.query_message_bytes()},
                                     {servers, terms.wire.reply_message_bytes()}}) {
    if (bytes > left / count) {
      fail(Status::bad_input,
           "{}: a lookup takes a directory of {}, a hint of {}, and for each server a query of {} "
           "and a reply of {}; that is past the limit of {}, which --set run.memory_bytes raises",
           terms.origin, human_bytes(terms.directory.content_bytes),
           human_bytes(terms.hint.content_bytes), human_bytes(terms.wire.query_message_bytes()),
           human_bytes(terms.wire.reply_message_bytes()), human_bytes(limit));
    }
    left -= count * bytes;
  }
}

void require_affordable(const Terms& terms, const Download& download, const Wishes& wishes) {
  if (download.content_bytes <= limit_in(wishes)) return;
  fail(Status::bad_input,
       "{}: its {} of {} is past the limit of {}, which --set run.memory_bytes raises",
       terms.origin, download.name, human_bytes(download.content_bytes),
       human_bytes(limit_in(wishes)));
}

}  // namespace octopir
