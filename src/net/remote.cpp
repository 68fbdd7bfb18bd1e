#include "net/remote.hpp"

#include "base/cache.hpp"
#include "base/text.hpp"
#include "net/credentials.hpp"
#include "net/memory_file.hpp"
#include "protocol/routes.hpp"

namespace octopir {
namespace {

/// Terms are short and ready-made, so a server that takes longer counts as dead.
constexpr u64 kTermsSeconds = 10;

/// How often a download that broke off is taken up again.
constexpr u64 kMostResumptions = 16;

std::vector<std::string> tokens_in(const RemoteOptions& options, u64 urls) {
  const u64 given = options.token_files.size() + options.tokens.size();
  if (given == 0) return std::vector<std::string>(urls);
  if (given != urls) {
    fail(Status::bad_input,
         "{} for {}; give --token-file once for each URL, in order, and /dev/null for no token",
         counted(given, options.tokens.empty() ? "token file" : "token"), counted(urls, "URL"));
  }
  std::vector<std::string> tokens;
  tokens.reserve(given);
  for (const std::string& path : options.token_files) tokens.push_back(read_token(path));
  for (const std::string& text : options.tokens) tokens.push_back(token_in(text, "tokens"));
  return tokens;
}

/// Asks for the rest of a download for as long as each try gets further. A download is the same for
/// every client, so asking again tells nothing.
void fetch_rest(const HttpClient& client, HttpRequest request, Patience patience,
                const std::string& activity, HttpResult& result) {
  for (u64 tries = 0; result.failure && tries < kMostResumptions; ++tries) {
    if (result.body.size() <= request.from || result.body.size() >= request.most_bytes) return;
    request.from = result.body.size();
    HttpResult rest = std::move(client.exchange({&request, 1}, patience, activity).front());
    if (rest.status == kPartialContent) {
      append(result.body, rest.body);
      rest.body = std::move(result.body);
    }
    result = std::move(rest);
  }
}

}  // namespace

Remote::Remote(std::span<const std::string> urls, const RemoteOptions& options, Warn on_warning)
    : options_(options), warn_(std::move(on_warning)), client_(options.authority) {
  const std::vector<std::string> tokens = tokens_in(options, urls.size());
  for (u64 server = 0; server < urls.size(); ++server) {
    const Url next(urls[server]);
    for (const Endpoint& earlier : endpoints_) {
      const bool same = earlier.url.host == next.host && earlier.url.port == next.port;
      if (same) refuse_twins(earlier.url.text, next.text);
    }
    endpoints_.push_back({next, tokens[server]});
  }
}

Remote Remote::another(Warn on_warning) const {
  Remote other = *this;
  other.warn_ = std::move(on_warning);
  other.client_.hang_up();
  return other;
}

std::vector<std::string> Remote::names() const {
  std::vector<std::string> urls;
  urls.reserve(endpoints_.size());
  for (const Endpoint& endpoint : endpoints_) urls.push_back(endpoint.url.text);
  return urls;
}

void Remote::prepare(Session& session, Need need) {
  if (options_.cache) recall_from_cache(session);
  std::optional<Digest> tried;  // in the cache, which gets one chance
  while (const std::optional<Errands> errands = session.next_errands(need)) {
    if (errands->seal && options_.cache) {
      download(session, *errands, std::exchange(tried, errands->seal) != errands->seal);
      continue;
    }
    session.take(carry(*errands), warn_);
    if (options_.cache) remember_in_cache(session, warn_);
  }
}

void Remote::download(Session& session, const Errands& errands, bool try_cache) {
  // Named by its content, so that one server cannot spoil the cache for another.
  const CacheEntry entry(fmt::format("served-{}", word_for(errands.kind)), errands.seal.value(),
                         warn_);
  std::optional<Bytes> kept = try_cache ? entry.read(errands.most_bytes) : std::nullopt;
  if (kept && seal_of(*kept) == errands.seal) {
    std::vector<Arrival> arrivals;
    arrivals.push_back({.origin = "the cache", .message = std::move(*kept)});
    return session.take(std::move(arrivals), warn_);
  }
  session.take(carry(errands), warn_);
  if (const ByteView sound = session.downloaded(errands.kind); !sound.empty()) entry.write(sound);
}

std::vector<Arrival> Remote::ask(const Inquiry& inquiry) {
  std::vector<Arrival> arrivals;
  for (u64 n = 0, last = 0;
       const auto errands = inquiry.round(n, std::span(arrivals).subspan(last)); ++n) {
    last = arrivals.size();
    client_.take_spares();
    std::ranges::move(carry(*errands), std::back_inserter(arrivals));
    options_.keep_connections ? client_.set_aside() : client_.hang_up();
  }
  return arrivals;
}

std::vector<Arrival> Remote::carry(const Errands& errands) {
  const bool asking = errands.kind == Kind::reply;
  std::vector<HttpRequest> requests;
  requests.reserve(errands.list.size());
  for (const Errand& errand : errands.list) {
    requests.push_back({&endpoints_[errand.server], errands.route,
                        asking ? std::optional(errand.query) : std::nullopt, errands.most_bytes});
  }
  Patience patience{options_.timeout_seconds, errands.enough, errands.seal.has_value()};
  if (errands.kind == Kind::terms) patience.seconds = std::min(patience.seconds, kTermsSeconds);
  std::string activity =
      asking ? "replies" : fmt::format("downloading the {}", word_for(errands.kind));
  if (!options_.progress) activity.clear();

  std::vector<Arrival> arrivals;
  for (HttpResult& result : client_.exchange(requests, patience, activity)) {
    if (errands.seal) fetch_rest(client_, requests[arrivals.size()], patience, activity, result);
    const u64 server = errands.list[arrivals.size()].server;
    Arrival& arrival = arrivals.emplace_back(Arrival{.origin = endpoints_[server].url.text,
                                                     .server = server,
                                                     .failure = result.failure,
                                                     .http_status = result.status});
    if (result.failure) continue;
    arrival.message = std::move(result.body);
    if (!result.instance.empty()) arrival.marks.push_back("instance " + result.instance);
    if (!result.peer.empty()) arrival.marks.push_back("peer " + result.peer);
  }
  return arrivals;
}

}  // namespace octopir
