#include "serve/routes.hpp"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>

#include "base/secret.hpp"
#include "base/text.hpp"
#include "net/http_client.hpp"

namespace octopir {
namespace {

constexpr std::array<std::string_view, 6> kRoutes{"/v1/terms",  "/v1/directory", "/v1/hint",
                                                  "/v1/answer", "/v1/health",    "/v1/metrics"};

/// Monitors look for these two without a version.
std::string_view route_of(std::string_view path) {
  return path == "/health" ? "/v1/health" : path == "/metrics" ? "/v1/metrics" : path;
}

Response with_header(Response response, const char* name, std::string value) {
  response.headers.emplace_back(name, std::move(value));
  return response;
}

Response refusal_in(Phase phase) {
  if (phase == Phase::stopping) return text_response(503, "the server is stopping");
  if (phase == Phase::stuck) return text_response(503, "the server is stuck; try later");
  return text_response(503, "the server is loading its database; try later");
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
               const std::atomic<Phase>& phase, const std::string& token)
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
  const std::string_view route = route_of(head.path);
  if (std::ranges::find(kRoutes, route) == kRoutes.end()) {
    return text_response(404, fmt::format("the routes are {}", fmt::join(kRoutes, " ")));
  }
  const bool posts = route == "/v1/answer";
  if (posts ? head.method != "POST" : head.method != "GET" && head.method != "HEAD") {
    return with_header(text_response(405, "wrong method"), "Allow", posts ? "POST" : "GET, HEAD");
  }
  if (route != "/v1/health" && !authorises(head.authorization)) {
    return with_header(text_response(401, "a bearer token is needed"), "WWW-Authenticate",
                       "Bearer");
  }
  const Phase phase = phase_;
  if (route == "/v1/metrics") {
    const std::string text =
        metrics_.as_text({phase == Phase::ready, queue_.size(), versions_.all()});
    return Response{200, copy_of(bytes_of(text)), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (phase != Phase::ready) return refusal_in(phase);
  if (posts) return admit_query();
  return get(route);
}

Response Routes::get(std::string_view route) const {
  if (route == "/v1/health") return text_response(200, "ready");
  const std::shared_ptr<const Publication> published = versions_.current()->publication;
  const auto part = [&](ByteView bytes) { return Response{.body = bytes, .owner = published}; };
  if (route == "/v1/directory") return part(published->directory);
  if (route == "/v1/hint") return part(published->hint);
  return with_header(part(published->terms), kInstanceHeader, instance_);
}

// Only the body says which version it is for.
Admission Routes::admit_query() const {
  const std::vector<HeldVersion> held = versions_.all();
  Admission admission;
  for (const HeldVersion& version : held) {
    const Wire& wire = version->wire;
    admission.body_bytes = std::max(admission.body_bytes, wire.query_message_bytes());
    admission.response_bytes = std::max(admission.response_bytes, wire.reply_message_bytes());
  }
  admission.receive = [this, held](ByteView body, Responder responder) {
    try {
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
