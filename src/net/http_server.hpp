// HTTP and TLS for untrusted clients, on libmicrohttpd: limits on size, memory and time.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/file.hpp"
#include "net/address.hpp"

namespace octopir {

struct Response {
  unsigned status = 200;
  std::variant<Bytes, ByteView> body;  ///< a view lasts as long as `owner`, or the server
  const char* type = "application/octet-stream";
  std::vector<std::pair<const char*, std::string>> headers;
  std::shared_ptr<const void> owner;
};

/// One line of plain text.
Response text_response(unsigned status, std::string_view text);

struct RequestHead {
  std::string_view method;
  std::string_view path;
  std::string_view authorization;
  std::string_view range;
  u64 body_bytes = 0;  ///< as stated, or 0
};

struct Call;

/// The duty to respond to one request, from any thread. If it is dropped, the client gets a 503.
class Responder {
 public:
  explicit Responder(Call* call);
  void send(Response response);

  /// Whether the client has hung up.
  bool abandoned() const;

 private:
  std::unique_ptr<Call, void (*)(Call*)> call_;
};

/// Leave to send a body.
struct Admission {
  u64 body_bytes = 0;      ///< at most
  u64 response_bytes = 0;  ///< the memory to set aside for its response
  bool yields = false;  ///< it gets none once half of the memory is taken, so that others still do

  /// Takes the whole body. It is destroyed as soon as it has, or the request has ended.
  std::function<void(ByteView body, Responder responder)> receive;
};

/// What is served. Several threads call it at once.
class Site {
 public:
  virtual ~Site() = default;

  /// Decides from the headers alone.
  virtual std::variant<Response, Admission> admit(const RequestHead& head) = 0;

  /// Every request ends here. `status` is 0 if no response got through.
  virtual void finished(bool admitted, unsigned status, double seconds) = 0;
};

struct HttpOptions {
  std::optional<fs::path> certificate;
  std::optional<fs::path> private_key;
  bool allow_plain = false;          ///< off loopback
  std::vector<std::string> origins;  ///< whose pages may ask, from a browser

  /// A client has this long for its headers and for each pause, and then for a body or a response
  /// as long again as it takes at kSlowestBytesPerSecond.
  u64 timeout_seconds = 10;

  /// For all the bodies and responses under way, unless two requests take more. Past it, a 503.
  u64 memory_bytes = kGiB;
};

inline constexpr u64 kSlowestBytesPerSecond = 16 * kKiB;
inline constexpr u64 kMaxConnections = 4096;

class HttpServer {
 public:
  /// Listens until it is destroyed. By then no Responder is left, and the site is still there.
  HttpServer(const ListenAddress& address, const HttpOptions& options, Site& site);
  ~HttpServer();

  /// With the port that was really taken.
  const std::string& url() const { return url_; }

  /// Requests that have begun, and whose responses have not gone out in full.
  u64 under_way() const;

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
  std::string url_;
};

}  // namespace octopir
