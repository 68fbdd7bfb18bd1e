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

}  // namespace

Routes::Routes(const Wire& wire, Queue& queue, Metrics& metrics, u64 ranks,
               const std::string& token, const std::atomic<bool>& stopping)
    : wire_(wire), queue_(queue), metrics_(metrics), ranks_(ranks), stopping_(stopping) {
  if (!token.empty()) token_ = sha256(bytes_of(token));
  std::array<u8, 16> instance{};
  fill_random(instance);
  instance_ = hex(instance);
}

void Routes::open(Publication publication) {
  publication_ = std::move(publication);
  ready_ = true;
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
  ++under_way_;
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
  if (route == "/v1/metrics") {
    const std::string text = metrics_.as_text({ready_ && !stopping_, ranks_, queue_.size()});
    return Response{200, copy_of(bytes_of(text)), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (stopping_) return text_response(503, "the server is stopping");
  if (!ready_) return text_response(503, "the server is loading its database; try later");
  if (posts) return Admission{wire_.query_message_bytes(), wire_.reply_message_bytes()};
  return get(route);
}

Response Routes::get(std::string_view route) const {
  if (route == "/v1/health") return text_response(200, "ready");
  if (route == "/v1/directory") return {200, ByteView(publication_.directory)};
  if (route == "/v1/hint") return {200, ByteView(publication_.hint)};
  return with_header({200, ByteView(publication_.terms)}, kInstanceHeader, instance_);
}

void Routes::receive(ByteView body, Responder responder) {
  Wire::Order order;
  try {
    order = wire_.read_query(body, "the query");
  } catch (const Error& error) {
    return responder.send(text_response(400, error.what()));
  }
  queue_.add({std::move(order), std::move(responder), {}});
}

void Routes::finished(bool admitted, unsigned status, double seconds) {
  metrics_.count_request(status);
  if (admitted && status == 200) metrics_.count_lookup(seconds);
  --under_way_;
}

}  // namespace octopir
