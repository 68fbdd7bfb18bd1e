// Where a client may send a query, and where a server may listen.
#pragma once

#include <sys/socket.h>

#include <string>

namespace octopir {

/// Whether a command's argument is meant as a URL, and not as a file.
inline bool looks_like_url(std::string_view text) {
  const std::size_t mark = text.find("://");
  return mark != std::string_view::npos && mark > 0 && mark < text.find('/');
}

/// A server's address, which is safe to send to. Making one touches no network.
struct Url {
  /// Refuses plain HTTP to anywhere but loopback, other protocols, and passwords and queries.
  explicit Url(const std::string& given);

  std::string text;  ///< with no final slash
  std::string host;  ///< in lower case
  long port = 0;
  bool loopback = false;
};

struct ListenAddress {
  /// From "HOST:PORT". With no host, it is 127.0.0.1; with port 0, any free one.
  explicit ListenAddress(const std::string& given);

  bool loopback() const;

  std::string text;  ///< as given
  std::string host;
  sockaddr_storage socket{};
  socklen_t socket_bytes = 0;
};

}  // namespace octopir
