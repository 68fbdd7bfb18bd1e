#include "net/remote.hpp"

#include <algorithm>

#include "base/cache.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "net/credentials.hpp"

namespace octopir {
namespace {

/// Terms are short and ready-made, so a server that takes longer counts as dead.
constexpr u64 kTermsSeconds = 10;

[[noreturn]] void refuse_twins(const std::string& one, const std::string& other) {
  fail(Status::bad_input,
       "{} and {} are the same server, which would learn what is asked for; give servers that "
       "different operators run",
       one, other);
}

bool are_twins(const HttpResult& a, const HttpResult& b) {
  return (!a.instance.empty() && a.instance == b.instance) || (!a.peer.empty() && a.peer == b.peer);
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

Remote::Remote(std::span<const std::string> urls, const RemoteOptions& options)
    : timeout_seconds_(options.timeout_seconds), client_(options.authority) {
  const std::vector<std::string>& tokens = options.token_files;
  if (!tokens.empty() && tokens.size() != urls.size()) {
    fail(Status::bad_input,
         "{} for {}; give --token-file once for each URL, in order, and /dev/null for no token",
         counted(tokens.size(), "token file"), counted(urls.size(), "URL"));
  }
  for (u64 server = 0; server < urls.size(); ++server) {
    const Url next(urls[server]);
    for (const Endpoint& earlier : endpoints_) {
      const bool same = earlier.url.host == next.host && earlier.url.port == next.port;
      if (same) refuse_twins(earlier.url.text, next.text);
    }
    endpoints_.push_back({next, tokens.empty() ? "" : read_token(tokens[server])});
    usable_.push_back(server);
  }
}

std::vector<HttpResult> Remote::fetch_terms() const {
  std::vector<HttpRequest> requests;
  requests.reserve(endpoints_.size());
  for (const Endpoint& endpoint : endpoints_) {
    requests.push_back({&endpoint, "/v1/terms", {}, kMaxTermsBytes});
  }
  return client_.exchange(requests, {std::min(timeout_seconds_, kTermsSeconds)}, "terms");
}

Terms Remote::first_terms(const Settings& wishes) const {
  const HttpResult result = std::move(fetch_terms().front());
  if (result.failure) throw Error(*result.failure);
  return read_terms(result.body, url(0), wishes);
}

Terms Remote::agree_on_terms(const Settings& wishes) {
  const std::vector<HttpResult> results = fetch_terms();
  std::vector<u64> alive;
  for (u64 server = 0; server < results.size(); ++server) {
    if (results[server].failure) continue;
    for (const u64 earlier : alive) {
      if (are_twins(results[earlier], results[server])) refuse_twins(url(earlier), url(server));
    }
    alive.push_back(server);
  }
  if (alive.empty()) throw Error(*results.front().failure);

  const auto votes = [&](u64 server) -> u64 {
    return std::ranges::count_if(alive,
                                 [&](u64 j) { return results[j].body == results[server].body; });
  };
  const u64 best = std::ranges::max(alive, {}, votes);
  Terms terms = read_terms(results[best].body, url(best), wishes);

  usable_.clear();
  std::vector<Error> failures;
  for (u64 server = 0; const HttpResult& result : results) {
    if (result.failure) {
      failures.push_back(*result.failure);
    } else if (result.body == terms.message) {
      usable_.push_back(server);
    } else {
      failures.push_back(disagreement(result.body, url(server), terms));
      if (2 * votes(best) <= alive.size()) throw Error(failures.back());  // there is no majority
      refuse_downgrade(result.body, url(server), terms, wishes);
    }
    ++server;
  }
  const Profile& profile = terms.scheme.profile;
  if (profile.servers != endpoints_.size()) {
    fail(Status::bad_input, "{} uses {} with {}, but there {} {}; give one URL for each server",
         terms.origin, profile.name, counted(profile.servers, "server"),
         endpoints_.size() == 1 ? "is" : "are", counted(endpoints_.size(), "URL"));
  }
  bear_failures(failures, usable_.size(), profile);
  return terms;
}

Bytes Remote::download(const Terms& terms, const Download& download) const {
  if (download.content_bytes == 0) return seal(download.kind, terms.wire.subject(), {});

  // Named by its content, so that one server cannot spoil the cache for another.
  const CacheEntry entry(fmt::format("served-{}", download.name), download.seal);
  if (auto kept = entry.read(download.message_bytes()); kept && seal_of(*kept) == download.seal) {
    return std::move(*kept);
  }
  for (u64 i = 0;; ++i) {
    const HttpRequest request{&endpoints_[usable_[i]],
                              fmt::format("/v1/{}", download.name),
                              {},
                              download.message_bytes()};
    try {
      const std::string activity = fmt::format("downloading the {}", download.name);
      HttpResult result =
          std::move(client_.exchange({&request, 1}, {timeout_seconds_}, activity)[0]);
      if (result.failure) throw Error(*result.failure);
      terms.check(download, result.body, url(usable_[i]));
      entry.write(result.body);
      return std::move(result.body);
    } catch (const Error& error) {
      if (i + 1 == usable_.size()) throw;
      warn(error.what());
    }
  }
}

void Remote::ask(Lookup& lookup) const {
  const Profile& profile = lookup.terms().scheme.profile;
  std::vector<HttpRequest> requests;
  requests.reserve(usable_.size());
  for (const u64 server : usable_) {
    requests.push_back({&endpoints_[server], "/v1/answer", lookup.queries()[server],
                        lookup.terms().wire.reply_message_bytes()});
  }
  // One reply more than decoding needs is the fewest that show up a liar.
  const Patience patience{timeout_seconds_, profile.replies_needed + 1};
  std::vector<Error> failures;
  for (u64 i = 0; const HttpResult& result : client_.exchange(requests, patience, "replies")) {
    const u64 server = usable_[i++];
    try {
      if (result.failure) throw Error(*result.failure);
      lookup.add_reply(result.body, url(server), server);
    } catch (const Error& error) {
      failures.push_back(error);
    }
  }
  bear_failures(failures, usable_.size() - failures.size(), profile);
}

}  // namespace octopir
