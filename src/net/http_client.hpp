// Requests to several servers at once, on libcurl. It verifies certificates, follows no redirect,
// and takes no more bytes than it was told to expect.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "base/file.hpp"
#include "net/address.hpp"

namespace octopir {

class Connections;
class SpareConnections;

/// Names a running server, whichever URL reaches it.
inline constexpr const char* kInstanceHeader = "Octopir-Instance";

inline constexpr unsigned kPartialContent = 206;

struct Endpoint {
  Url url;
  std::string token;  ///< empty for none
};

struct HttpRequest {
  const Endpoint* endpoint = nullptr;
  std::string route;
  std::optional<ByteView> body;  ///< with one, it is a POST
  u64 most_bytes = 0;            ///< of the response
  u64 from = 0;  ///< asks only for the bytes from here on; the server may send them all
};

struct HttpResult {
  Bytes body;  ///< with a failure, what came before the connection broke
  unsigned status = 0;
  std::optional<Error> failure;
  std::string instance;
  std::string peer;  ///< the address and port that answered; empty behind a proxy
};

struct Patience {
  u64 seconds = 0;  ///< for each request, from start to end

  /// Once this many have succeeded, the others get as long again, and at least kGraceSeconds.
  u64 enough = ~u64{0};

  bool while_it_flows = false;  ///< `seconds` is then only for connecting, and for each stall
};

inline constexpr u64 kGraceSeconds = 10;

/// Keeps connections open between calls. A POST is sent only once, even if its connection breaks.
class HttpClient {
 public:
  /// Trusts the certificates in `authority` alone, or without it, the system's.
  explicit HttpClient(std::optional<fs::path> authority);

  /// A long download shows its progress as `activity`, unless that is empty.
  std::vector<HttpResult> exchange(std::span<const HttpRequest> requests, Patience patience,
                                   const std::string& activity) const;

  /// Closes every connection.
  void hang_up();

  /// Copies of a client share the connections that any of them has set aside. `take_spares` closes
  /// its own, and goes on with such ones.
  void take_spares();
  void set_aside();

 private:
  std::optional<fs::path> authority_;
  std::shared_ptr<Connections> connections_;
  std::shared_ptr<SpareConnections> spares_;
};

}  // namespace octopir
