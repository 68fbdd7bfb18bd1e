#include "net/origins.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace octopir {
namespace {

bool is_made_of(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || marks.find(c) != marks.npos;
  });
}

bool is_origin(std::string_view text) {
  const std::size_t mark = text.find("://");
  if (mark == text.npos) return false;
  const std::string_view scheme = text.substr(0, mark);
  const bool default_port =
      (scheme == "http" && text.ends_with(":80")) || (scheme == "https" && text.ends_with(":443"));
  return is_made_of(scheme, "+-.") && is_made_of(text.substr(mark + 3), "-._:[]") && !default_port;
}

}  // namespace

Origins::Origins(std::vector<std::string> allowed) : allowed_(std::move(allowed)) {
  for (const std::string& origin : allowed_) {
    if (origin == "*" || is_origin(origin)) continue;
    fail(Status::bad_input,
         "--allow-origin '{}' is not as a browser sends it; write https://HOST or "
         "https://HOST:PORT in lower case, with no path, final slash or default port, or * for all",
         origin);
  }
}

bool Origins::allows(std::string_view origin) const {
  return std::ranges::any_of(allowed_, [&](const std::string& allowed) {
    return allowed == origin || (allowed == "*" && !origin.empty());
  });
}

Response Origins::preflight(std::string_view origin) const {
  if (!allows(origin)) {
    return text_response(403, "this origin may not ask; the operator names it with --allow-origin");
  }
  return {.status = 204,
          .headers = {{"Access-Control-Allow-Methods", "GET, HEAD, POST"},
                      {"Access-Control-Allow-Headers", "Authorization, Content-Type"},
                      {"Access-Control-Max-Age", "7200"}}};
}

void Origins::share(Response& response, std::string_view origin) const {
  if (allowed_.empty()) return;
  if (allows(origin)) {
    std::string names;
    for (const auto& header : response.headers) {
      if (std::string_view(header.first).starts_with("Access-Control-")) continue;
      names += fmt::format("{}{}", names.empty() ? "" : ", ", header.first);
    }
    if (!names.empty()) response.headers.emplace_back("Access-Control-Expose-Headers", names);
    // Only the operator's own words go into a header.
    const bool named = std::ranges::find(allowed_, origin) != allowed_.end();
    response.headers.emplace_back("Access-Control-Allow-Origin", named ? origin : "*");
  }
  response.headers.emplace_back("Vary", "Origin");
}

}  // namespace octopir
