#include "net/address.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <netdb.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>
#include <optional>

#include "base/error.hpp"

namespace octopir {
namespace {

bool is_loopback(const in_addr& address) { return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET; }

/// By its text alone. What a name resolves to could change before the connection is made.
bool is_loopback(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return is_loopback(v4);
  if (host.starts_with('[') &&
      inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &v6) == 1) {
    return IN6_IS_ADDR_LOOPBACK(&v6);
  }
  return host == "localhost";
}

std::optional<std::string> part_of(CURLU* url, CURLUPart which, unsigned flags = 0) {
  char* part = nullptr;
  if (curl_url_get(url, which, &part, flags) != CURLUE_OK) return std::nullopt;
  const std::unique_ptr<char, void (*)(void*)> owned(part, curl_free);
  return part;
}

/// For a message: without what may be a password or a token, even if it does not parse.
std::string without_secrets(const std::string& url) {
  const std::string rest = url.substr(url.rfind('@') + 1);
  return rest.substr(0, rest.find_first_of("?#"));
}

}  // namespace

Url::Url(const std::string& given) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const bool parsed = curl_url_set(url.get(), CURLUPART_URL, given.c_str(), 0) == CURLUE_OK;
  const auto protocol = part_of(url.get(), CURLUPART_SCHEME);
  if (!parsed || (protocol != "https" && protocol != "http")) {
    fail(Status::bad_input, "{}: not a server's URL; write https://HOST:PORT",
         without_secrets(given));
  }
  host = part_of(url.get(), CURLUPART_HOST).value_or("");
  for (char& c : host) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (part_of(url.get(), CURLUPART_USER) || part_of(url.get(), CURLUPART_PASSWORD)) {
    fail(Status::bad_input, "the URL of {} has a user or a password; use --token-file", host);
  }
  if (part_of(url.get(), CURLUPART_QUERY) || part_of(url.get(), CURLUPART_FRAGMENT)) {
    fail(Status::bad_input, "{}: a server's URL has no '?' or '#'; remove that part",
         without_secrets(given));
  }
  loopback = is_loopback(host);
  if (protocol == "http" && !loopback) {
    fail(Status::bad_input,
         "{}: plain HTTP is for loopback only, as whoever reads or changes the messages could "
         "learn what is asked for; use https://",
         given);
  }
  port = std::stol(part_of(url.get(), CURLUPART_PORT, CURLU_DEFAULT_PORT).value_or("0"));
  text = part_of(url.get(), CURLUPART_URL).value_or("");
  while (text.ends_with('/')) text.pop_back();
}

ListenAddress::ListenAddress(const std::string& given) : text(given) {
  const std::size_t colon = given.rfind(':');
  const std::string port = colon == std::string::npos ? "" : given.substr(colon + 1);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (error != std::errc{} || end != port.data() + port.size()) {
    fail(Status::bad_input, "--listen {}: write HOST:PORT, with a port from 0 to 65535", given);
  }
  host = colon == 0 ? "127.0.0.1" : given.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  const std::string name = bracketed ? host.substr(1, host.size() - 2) : host;

  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(name.c_str(), port.c_str(), &wanted, &found); code != 0) {
    fail(Status::bad_input, "--listen {}: {}; give an address of this machine", given,
         gai_strerror(code));
  }
  const addrinfo* chosen = found;  // of a name's addresses, one of IPv4 reaches more clients
  for (const addrinfo* next = found; next != nullptr; next = next->ai_next) {
    if (next->ai_family == AF_INET && chosen->ai_family != AF_INET) chosen = next;
  }
  socket_bytes = chosen->ai_addrlen;
  std::memcpy(&socket, chosen->ai_addr, socket_bytes);
  freeaddrinfo(found);
}

bool ListenAddress::loopback() const {
  if (socket.ss_family == AF_INET) {
    return is_loopback(reinterpret_cast<const sockaddr_in&>(socket).sin_addr);
  }
  return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(socket).sin6_addr);
}

}  // namespace octopir
