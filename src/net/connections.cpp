#include "net/connections.hpp"

#include <curl/curl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

namespace octopir {
namespace {

/// Less than serve and common proxies wait, so that none closes a connection as a query sets out.
constexpr double kMostIdleSeconds = 4;

bool is_silent(int socket) {
  pollfd wanted{.fd = socket, .events = POLLIN};
  return poll(&wanted, 1, 0) == 0;
}

}  // namespace

Connections::Connections() : handle_(curl_multi_init()), process_(getpid()) {
  if (handle_ == nullptr) throw std::bad_alloc();
}

Connections::~Connections() {
  if (process_ == getpid()) curl_multi_cleanup(handle_);  // a child would end its parent's TLS
}

void Connections::note_socket(int socket) {
  if (socket != CURL_SOCKET_BAD) sockets_.insert(socket);
  idle_ = {};
}

bool Connections::are_fit() const {
  return process_ == getpid() && idle_.seconds() < kMostIdleSeconds &&
         std::ranges::all_of(sockets_, is_silent);
}

std::shared_ptr<Connections> SpareConnections::take() {
  const std::lock_guard lock(mutex_);
  std::erase_if(spares_, [](const auto& spare) { return !spare->are_fit(); });
  if (spares_.empty()) return std::make_shared<Connections>();
  std::shared_ptr<Connections> latest = std::move(spares_.back());
  spares_.pop_back();
  return latest;
}

void SpareConnections::put(std::shared_ptr<Connections> connections) {
  const std::lock_guard lock(mutex_);
  spares_.push_back(std::move(connections));
}

}  // namespace octopir
