#include "serve/routes.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>

#include "base/secret.hpp"
#include "base/text.hpp"
#include "net/http_client.hpp"

namespace octopir {
namespace {

/// Monitors look for their two routes with a version or without.
bool is_monitors(std::string_view path, std::string_view name) {
  if (path.starts_with("/v1/") || path.starts_with("/v2/")) path.remove_prefix(3);
  return path == name;
}

Response with_header(Response response, const char* name, std::string value) {
  response.headers.emplace_back(name, std::move(value));
  return response;
}

Response refusal_in(ServerPhase phase) {
  if (phase == ServerPhase::stopping) return text_response(503, "the server is stopping");
  if (phase == ServerPhase::stuck) return text_response(503, "the server is stuck; try later");
  return text_response(503, "the server is loading its database; try later");
}

Response refusal_of_version() {
  return text_response(kGone, "that version is not here; fetch the terms again");
}

/// The versions that a route is for, the current one first. Version 1 does not say which.
std::vector<HeldVersion> held_for(const Route& route, const Versions& versions) {
  const bool addressed = route.version > 1 && route.kind != Kind::terms;
  std::vector<HeldVersion> held = versions.all();
  std::erase_if(held, [&](const HeldVersion& version) {
    return version->wire.version() != route.version ||
           (addressed && version->digest != route.database);
  });
  return held;
}

/// All of a directory or a hint, or for "bytes=N-", the rest of it.
Response download(const Version& version, Kind kind, std::string_view range) {
  constexpr std::string_view kUnit = "bytes=";
  const ByteView all =
      kind == Kind::hint ? version.publication->hint : version.publication->directory;
  Response response{
      .body = all, .headers = {{"Accept-Ranges", "bytes"}}, .owner = version.publication};
  if (!range.starts_with(kUnit) || !range.ends_with('-')) return response;
  u64 from = 0;
  const auto [end, error] = std::from_chars(range.data() + kUnit.size(), &range.back(), from);
  if (error != std::errc{} || end != &range.back()) return response;
  if (from >= all.size()) {
    return with_header(text_response(416, "the range starts past the end"), "Content-Range",
                       fmt::format("bytes */{}", all.size()));
  }
  response.status = kPartialContent;
  response.body = all.subspan(from);
  return with_header(std::move(response), "Content-Range",
                     fmt::format("bytes {}-{}/{}", from, all.size() - 1, all.size()));
}

/// For the version that the query was made for. If it is none of these, the first says what is
/// wrong.
Job job_for(std::span<const HeldVersion> versions, ByteView query, Responder& responder) {
  std::exception_ptr first;
  for (const HeldVersion& version : versions) {
    try {
      Wire::Order order = version->wire.read_query(query, "the query");
      return {version, std::move(order), std::move(responder), {}};
    } catch (const Error&) {
      if (!first) first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

}  // namespace

Routes::Routes(const Versions& versions, Queue& queue, Metrics& metrics,
               const std::atomic<ServerPhase>& phase, const std::string& token)
    : versions_(versions), queue_(queue), metrics_(metrics), phase_(phase) {
  if (!token.empty()) token_ = sha256(bytes_of(token));
  std::array<u8, 16> instance{};
  fill_random(instance);
  instance_ = hex(instance);
}

// Digests are compared, so the time that it takes tells nothing of the token.
bool Routes::authorises(std::string_view header) const {
  constexpr std::string_view kPrefix = "Bearer ";
  if (!token_) return true;
  return header.size() > kPrefix.size() &&
         strncasecmp(header.data(), kPrefix.data(), kPrefix.size()) == 0 &&
         sha256(bytes_of(header.substr(kPrefix.size()))) == *token_;
}

std::variant<Response, Admission> Routes::admit(const RequestHead& head) {
  const std::optional<Route> route = route_in(head.path);
  const bool health = is_monitors(head.path, "/health");
  const bool metrics = is_monitors(head.path, "/metrics");
  if (!route && !health && !metrics) {
    return text_response(
        404,
        "the routes are /v1/terms /v1/directory /v1/hint /v1/answer /v1/health "
        "/v1/metrics /v2/terms /v2/directory/DIGEST /v2/hint/DIGEST /v2/answer/DIGEST");
  }
  const bool posts = route && route->kind == Kind::reply;
  if (posts ? head.method != "POST" : head.method != "GET" && head.method != "HEAD") {
    return with_header(text_response(405, "wrong method"), "Allow", posts ? "POST" : "GET, HEAD");
  }
  if (!health && !authorises(head.authorization)) {
    return with_header(text_response(401, "a bearer token is needed"), "WWW-Authenticate",
                       "Bearer");
  }
  const ServerPhase phase = phase_;
  if (metrics) {
    const std::string text =
        metrics_.as_text({phase == ServerPhase::ready, queue_.size(), versions_.all()});
    return Response{200, copy_of(bytes_of(text)), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (phase != ServerPhase::ready) return refusal_in(phase);
  if (!route) return text_response(200, "ready");
  if (route->kind == Kind::terms) return terms(route->version);
  const std::vector<HeldVersion> held = held_for(*route, versions_);
  if (held.empty()) return refusal_of_version();
  if (posts) return admit_query(held, head.body_bytes);
  return download(*held.front(), route->kind, head.range);
}

// With no database of version 1, its route gives the terms of version 2. They tell an old client
// that it is too old, and save a new one a round trip.
Response Routes::terms(u64 message_version) const {
  std::vector<HeldVersion> held = held_for({message_version, Kind::terms}, versions_);
  if (held.empty() && message_version == 1) held = versions_.all();
  if (held.empty()) return text_response(404, "the database is of version 1; see /v1/terms");
  std::vector<Offer> offers;
  offers.reserve(held.size());
  for (const HeldVersion& version : held) {
    offers.push_back(offers_in(version->publication->terms, "the terms").front());
  }
  return with_header({.body = terms_listing(offers)}, kInstanceHeader, instance_);
}

// A short query sets aside no more memory than its own reply can take.
Admission Routes::admit_query(const std::vector<HeldVersion>& held, u64 stated_bytes) const {
  Admission admission;
  for (const HeldVersion& version : held) {
    const Wire& wire = version->wire;
    u64 bytes = wire.most_query_message_bytes();
    if (stated_bytes > 0 && wire.version() > 1) bytes = std::min(bytes, stated_bytes);
    admission.body_bytes = std::max(admission.body_bytes, bytes);
    admission.response_bytes =
        std::max(admission.response_bytes, wire.most_reply_message_bytes(bytes));
    admission.yields =
        admission.yields || wire.most_reply_message_bytes(bytes) > wire.reply_message_bytes();
  }
  // Only the body of a first-format query tells that its version has gone, whatever its size.
  const bool addressed = held.front()->wire.version() > 1;
  if (!addressed) {
    admission.body_bytes = std::max(admission.body_bytes, versions_.longest_query_bytes());
  }
  admission.receive = [this, held, addressed](ByteView body, Responder responder) {
    try {
      if (!addressed && versions_.has_gone(subject_of(body, Kind::query, "the query").database)) {
        return responder.send(refusal_of_version());
      }
      queue_.add(job_for(held, body, responder));
    } catch (const Error& error) {
      responder.send(text_response(400, error.what()));
    }
  };
  return admission;
}

void Routes::finished(bool admitted, unsigned status, double seconds) {
  metrics_.count_request(status);
  if (admitted && status == 200) metrics_.count_lookup(seconds);
}

}  // namespace octopir
