// Where a server has each message, over HTTP.
#pragma once

#include "protocol/envelope.hpp"

namespace octopir {

/// The status for a version of a database that the server does not hold. It comes before any work.
inline constexpr unsigned kGone = 410;

struct Route {
  u64 version = 1;    ///< of the messages
  Kind kind{};        ///< of the response: terms, directory, hint or reply
  Digest database{};  ///< which version 2 names, for all but the terms
};

/// "terms", "directory", "hint" or "answer".
std::string_view word_for(Kind kind);

/// "/v1/hint", "/v2/terms", "/v2/answer/<digest>".
std::string path_of(const Route& route);

std::optional<Route> route_in(std::string_view path);

}  // namespace octopir
