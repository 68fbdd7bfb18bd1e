// What a session asks of whoever carries its bytes, and what they bring back.
#pragma once

#include <optional>

#include "protocol/envelope.hpp"

namespace octopir {

/// One request, which is made once: never again, whatever becomes of it.
struct Errand {
  u64 server = 0;
  ByteView query;  ///< empty unless a reply is wanted
};

/// Requests that can go out together, each for a message of one kind.
struct Errands {
  Kind kind{};
  std::string route;  ///< over HTTP, what follows the server's URL
  std::vector<Errand> list;
  u64 most_bytes = 0;  ///< of each response

  /// With this many responses, it is safe to stop waiting for the others.
  u64 enough = ~u64{0};

  /// Of a directory or a hint: the SHA-256 that ends it, under which it may be cached.
  std::optional<Digest> seal;
};

/// What came of an errand.
struct Arrival {
  std::string origin;         ///< what messages call it: a URL, or a file
  std::optional<u64> server;  ///< who sent it; a reply from a file says so itself
  Bytes message;
  std::optional<Error> failure;

  /// Whatever else tells who answered, such as an address. Servers that share one are twins.
  std::vector<std::string> marks;

  unsigned http_status = 0;  ///< 0 if there was none. Any refusal is a `failure` too.
};

}  // namespace octopir
