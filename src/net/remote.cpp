#include "net/remote.hpp"

#include "base/cache.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "net/credentials.hpp"

namespace octopir {
namespace {

/// Terms are short and ready-made, so a server that takes longer counts as dead.
constexpr u64 kTermsSeconds = 10;

/// The last part of the route that gives such a message.
std::string_view route_for(Kind kind) {
  switch (kind) {
    case Kind::terms:
      return "terms";
    case Kind::directory:
      return "directory";
    case Kind::hint:
      return "hint";
    default:
      return "answer";
  }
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
  }
}

std::vector<std::string> Remote::names() const {
  std::vector<std::string> urls;
  urls.reserve(endpoints_.size());
  for (const Endpoint& endpoint : endpoints_) urls.push_back(endpoint.url.text);
  return urls;
}

void Remote::prepare(Session& session, Need need) {
  std::optional<Digest> tried;  // in the cache, which gets one chance
  while (const std::optional<Errands> errands = session.next_errands(need)) {
    if (!errands->seal) {
      session.take(carry(*errands), warn);
      continue;
    }
    // Named by its content, so that one server cannot spoil the cache for another.
    const CacheEntry entry(fmt::format("served-{}", route_for(errands->kind)), *errands->seal);
    std::optional<Bytes> kept;
    if (std::exchange(tried, errands->seal) != errands->seal)
      kept = entry.read(errands->most_bytes);
    if (kept && seal_of(*kept) == errands->seal) {
      std::vector<Arrival> arrivals;
      arrivals.push_back({.origin = "the cache", .message = std::move(*kept)});
      session.take(std::move(arrivals), warn);
      continue;
    }
    session.take(carry(*errands), warn);
    if (const ByteView sound = session.downloaded(errands->kind); !sound.empty())
      entry.write(sound);
  }
}

std::vector<Arrival> Remote::ask(const Inquiry& inquiry) {
  std::vector<Arrival> arrivals = carry(inquiry.errands());
  client_.hang_up();
  return arrivals;
}

std::vector<Arrival> Remote::carry(const Errands& errands) {
  const std::string_view route = route_for(errands.kind);
  const bool asking = errands.kind == Kind::reply;
  std::vector<HttpRequest> requests;
  requests.reserve(errands.list.size());
  for (const Errand& errand : errands.list) {
    requests.push_back({&endpoints_[errand.server], fmt::format("/v1/{}", route),
                        asking ? std::optional(errand.query) : std::nullopt, errands.most_bytes});
  }
  const u64 seconds =
      errands.kind == Kind::terms ? std::min(timeout_seconds_, kTermsSeconds) : timeout_seconds_;
  const std::string activity = asking ? "replies" : fmt::format("downloading the {}", route);

  std::vector<Arrival> arrivals;
  for (HttpResult& result : client_.exchange(requests, {seconds, errands.enough}, activity)) {
    const u64 server = errands.list[arrivals.size()].server;
    Arrival& arrival = arrivals.emplace_back(
        Arrival{endpoints_[server].url.text, server, std::move(result.body), result.failure});
    if (!result.instance.empty()) arrival.marks.push_back("instance " + result.instance);
    if (!result.peer.empty()) arrival.marks.push_back("peer " + result.peer);
  }
  return arrivals;
}

}  // namespace octopir
