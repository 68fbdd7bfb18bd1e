#include "client/refusal.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "protocol/routes.hpp"

namespace octopir {
namespace {

/// The first line of a refusal, as a quotation, unless it is a page made for a browser.
std::string excuse_in(ByteView body, std::string_view content_type) {
  constexpr std::string_view kPlain = "text/plain";
  const auto alike = [](char given, char lower) { return (given | ' ') == lower; };
  const bool plain = content_type.empty() ||
                     std::ranges::equal(content_type.substr(0, kPlain.size()), kPlain, alike);
  const std::string_view all = text_of(body).substr(0, kMostExcuseBytes);
  const std::string_view said = all.substr(0, all.find_first_of("\r\n"));
  return !plain || said.empty() || said.front() == '<' ? "" : fmt::format(", \"{}\"", said);
}

}  // namespace

std::string meaning_of(unsigned status, u64 query_bytes) {
  switch (status) {
    case 403:
      return "the server or a proxy does not let this client in; ask its operator";
    case 407:
      return "a proxy wants a user and a password";
    case 408:
    case 504:
      return "the server or a proxy gave up waiting; its operator can allow more time";
    case kGone:
      return "the server has let go of the version that its terms named; try again, or ask its "
             "operator for a longer --keep";
    case 413:
      return fmt::format(
          "the query, of {}, is over a limit of the server or a proxy; its operator can raise "
          "that (in nginx, client_max_body_size)",
          counted(query_bytes, "byte"));
    case 429:
    case 503:
      return "the server or a proxy takes no more requests now";
    case 502:
      return "a proxy cannot reach the server behind it; check that it runs";
    default:
      return status < 500 ? "the server or a proxy refuses the request"
                          : "the server or a proxy has failed; its log says why";
  }
}

Error http_refusal(const std::string& origin, unsigned status, std::string_view route,
                   std::string_view content_type, ByteView body, u64 query_bytes) {
  const auto error = [&](Status kind, const std::string& why) {
    return Error(kind, fmt::format("{}: {}", origin, why));
  };
  if (status >= 300 && status < 400) {
    return error(Status::bad_input,
                 "it redirects, and a query goes only where it was sent; give the final URL");
  }
  if (status == 401) {
    return error(Status::bad_input, "the token is missing or wrong (HTTP 401); see --token-file");
  }
  if (status == 404) {
    return error(Status::bad_input,
                 fmt::format("no {} here (HTTP 404); give the URL that serve printed", route));
  }
  return error(status < 500 && status != kGone ? Status::bad_input : Status::environment,
               fmt::format("HTTP {}{}: {}", status, excuse_in(body, content_type),
                           meaning_of(status, query_bytes)));
}

}  // namespace octopir
