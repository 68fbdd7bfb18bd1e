// A session's lookups: from targets to query messages, and from reply messages to results.
#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "client/session.hpp"
#include "protocol/routes.hpp"

namespace octopir {
namespace {

/// The replies that have come, each matched to the query message that it answers.
class Inbox {
 public:
  Inbox(const Terms& terms, const Retrieval& retrieval)
      : replies(retrieval.queries(),
                std::vector<std::optional<Reply>>(terms.scheme.profile.servers)),
        origins(terms.scheme.profile.servers),
        wire_(terms.wire),
        coded_size_(retrieval.coded_size()) {}

  void expect(u64 server, const Digest& seal, Range queries) {
    awaited_.insert({{server, seal}, queries});
  }

  /// A reply that is damaged, or answers another query, is Status::bad_reply and changes nothing.
  void add(const Arrival& arrival) {
    Wire::Delivery delivery = wire_.read_reply(arrival.message, arrival.origin);
    const u64 server = delivery.server;
    if (arrival.server.value_or(server) != server) {
      fail(Status::bad_reply, "{}: it replies as server {}, but is server {}", arrival.origin,
           server, *arrival.server);
    }
    const Name name{server, delivery.query_seal};
    const auto query = awaited_.lower_bound(name);
    if (query == awaited_.end() || query->first != name) refuse_unawaited(arrival.origin, name);
    if (delivery.coded_size != coded_size_ || delivery.replies.size() != query->second.size()) {
      fail(Status::bad_reply, "{}: malformed: it does not hold one reply for each query",
           arrival.origin);
    }
    for (u64 q = query->second.begin; Reply & reply : delivery.replies) {
      replies[q++][server] = std::move(reply);
    }
    awaited_.erase(query);
    answered_.insert(name);
    origins[server] = arrival.origin;
  }

  /// The servers that were asked, and have not answered everything.
  std::set<u64> missing() const {
    std::set<u64> servers;
    for (const auto& query : awaited_) servers.insert(query.first.first);
    return servers;
  }

  std::vector<std::vector<std::optional<Reply>>> replies;  ///< [query][server]
  std::vector<std::string> origins;                        ///< [server]

 private:
  using Name = std::pair<u64, Digest>;  // a server, and the seal of a query to it

  [[noreturn]] void refuse_unawaited(const std::string& origin, const Name& name) const {
    if (answered_.contains(name)) {
      fail(Status::bad_input, "{} and {} are both replies to query.{}; give each server's once",
           origins[name.first], origin, name.first);
    }
    fail(Status::bad_reply, "{}: the reply to another query; it must answer this lookup's query.{}",
         origin, name.first);
  }

  const Wire& wire_;
  u64 coded_size_;
  std::multimap<Name, Range> awaited_;  ///< queries without randomness are all the same
  std::set<Name> answered_;
};

std::string absence_of(const std::set<u64>& servers) {
  std::vector<std::string> names;
  names.reserve(servers.size());
  for (const u64 server : servers) names.push_back(fmt::format("server {0} (query.{0})", server));
  return fmt::format("the repl{} missing from {}", names.size() == 1 ? "y is" : "ies are",
                     listed(names, "and"));
}

}  // namespace

Errands Inquiry::blank_errands(u64 each) const {
  const Wire& wire = terms_->wire;
  const Form& form = *wire.form(retrieval_.coded_size());
  Errands errands{.kind = Kind::reply,
                  .route = path_of({wire.version(), Kind::reply, terms_->head.digest}),
                  .most_bytes = wire.reply_message_bytes(form, sent_.front().queries.size()) +
                                wire.slack_bytes()};
  // One reply more than decoding needs is the fewest that show up a liar.
  if (each == 1) errands.enough = terms_->scheme.profile.replies_needed + 1;
  return errands;
}

Errands Inquiry::errands() const {
  Errands errands = blank_errands(messages());
  for (const Sent& sent : sent_) {
    if (!sent.message.empty()) errands.list.push_back({sent.server, sent.message});
  }
  return errands;
}

std::optional<Errands> Inquiry::round(u64 number, std::span<const Arrival> last) const {
  // A message of version 1 holds one lookup, so it takes several to make good use of a pass.
  const u64 at_once = terms_->wire.version() == 1 ? 32 : 1;
  const Range due = Range{number, number + 1}.times(at_once).overlap({0, messages()});
  if (due.empty()) return std::nullopt;

  Errands errands = blank_errands(due.size());
  for (u64 first = 0; first < sent_.size(); first += messages()) {
    const u64 server = sent_[first].server;
    const u64 replied = std::ranges::count_if(
        last, [&](const Arrival& arrival) { return arrival.server == server && !arrival.failure; });
    if (number > 0 && replied < at_once) continue;
    for (u64 i = due.begin; i < due.end; ++i)
      errands.list.push_back({server, sent_[first + i].message});
  }
  if (errands.list.size() < due.size() * terms_->scheme.profile.replies_needed) return std::nullopt;
  return errands;
}

Inquiry Session::ask(std::span<const Target> targets, const Warn& warn) const {
  if (statement_) require_current(*statement_, terms_->origin);
  warn_if_weak(terms_->scheme.profile, warn);
  const std::optional<u64> max_bytes = common_max_bytes(targets, wishes_.max_bytes);
  const Batching batching = batching_of(*terms_, targets.size(), max_bytes);
  if (!servers_.empty()) require_affordable(*terms_, batching, wishes_);
  Retrieval retrieval(terms_->scheme, *directory_, targets, max_bytes);
  retrieval.gather(batching);
  return send(std::move(retrieval));
}

Inquiry Session::ask_apart(std::span<const Target> targets) const {
  return send({terms_->scheme, *directory_, targets});
}

Inquiry Session::send(Retrieval retrieval) const {
  Inquiry inquiry(*terms_, std::move(retrieval));
  const Wire& wire = terms_->wire;
  const Form& form = *wire.form(inquiry.retrieval_.coded_size());
  std::vector<std::vector<Query>> queries = inquiry.retrieval_.make_queries({hint_});
  for (const u64 server : usable_) {
    const std::vector<Query> mine = std::move(queries[server]);
    for (Range part; part.end < mine.size();) {
      part = {part.end, std::min<u64>(part.end + form.queries.end - 1, mine.size())};
      Bytes message = wire.write_query(server, std::span(mine).subspan(part.begin, part.size()),
                                       form.coded_size);
      inquiry.sent_.push_back({server, part, seal_of(message), std::move(message)});
    }
  }
  return inquiry;
}

bool Session::must_start_again(std::span<const Arrival> arrivals, u64 attempt) const {
  bool gone = false;
  std::set<u64> sound(usable_.begin(), usable_.end());
  for (const Arrival& arrival : arrivals) {
    gone = gone || arrival.http_status == kGone;
    if (arrival.server && arrival.failure) sound.erase(*arrival.server);
  }
  return attempt < kMostRestarts && gone && sound.size() <= terms_->scheme.profile.replies_needed;
}

bool Session::is_disowned(std::span<const Arrival> arrivals) {
  constexpr unsigned kBadRequest = 400;
  constexpr unsigned kTooLarge = 413;
  return std::ranges::any_of(arrivals, [](const Arrival& arrival) {
    return arrival.http_status == kBadRequest || arrival.http_status == kTooLarge;
  });
}

void Session::require_possible(const Inquiry& inquiry) const {
  for (const Address& address : inquiry.retrieval_.addresses()) {
    if (const auto why = objection_to(address.target, terms_->head.header)) {
      fail(Status::bad_input, "{}: {}", terms_->origin, *why);
    }
  }
}

LookupResults Session::finish(const Inquiry& inquiry, std::vector<Arrival> arrivals,
                              const Warn& warn) const {
  // Where pages prove themselves, a lie comes first, and so ends every lookup in the same way.
  const bool proven = layout_of(terms_->head.shape()).proves_blocks();
  if (!proven) require_possible(inquiry);
  const Profile& profile = terms_->scheme.profile;
  Inbox inbox(*terms_, inquiry.retrieval_);
  std::set<u64> asked;
  for (const Inquiry::Sent& sent : inquiry.sent_) {
    inbox.expect(sent.server, sent.seal, sent.queries);
    asked.insert(sent.server);
  }

  std::vector<Error> failures;
  for (Arrival& next : arrivals) {
    const Arrival arrival = std::move(next);
    try {
      arrival.failure ? failures.push_back(*arrival.failure) : inbox.add(arrival);
    } catch (const Error& error) {
      if (error.status() != Status::bad_reply) throw;
      failures.push_back(error);
    }
  }
  std::set<std::string> told;  // a server that fails may fail every message alike
  std::erase_if(failures, [&](const Error& error) { return !told.insert(error.what()).second; });
  const std::set<u64> missing = inbox.missing();
  const u64 left = asked.size() - missing.size();
  bear_failures(failures, left, profile, warn);
  if (left < profile.replies_needed) {
    return inquiry.retrieval_.give_up(
        inbox.replies,
        fmt::format("{}: {} of {} servers replied, and {} needs {}", absence_of(missing), left,
                    profile.servers, profile.name, profile.replies_needed));
  }
  if (missing.size() > failures.size()) warn(absence_of(missing));
  if (left < profile.servers && left == profile.replies_needed && !proven) {
    warn("with no reply to spare, a server that lies could go unnoticed");
  }

  LookupResults results = inquiry.retrieval_.decode(inbox.replies);
  const auto sound = [](const Fetched& fetched) { return fetched.problem.empty(); };
  if (proven && std::ranges::any_of(results.fetched, sound)) require_possible(inquiry);
  for (const u64 server : results.suspects) {
    warn(fmt::format("{}: a wrong reply from server {}, which was left out", inbox.origins[server],
                     server));
  }
  return results;
}

}  // namespace octopir
