#include "net/sockets.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "base/error.hpp"

namespace octopir {

Listener listen_on(const ListenAddress& address) {
  sockaddr_storage bound = address.socket;
  socklen_t size = address.socket_bytes;
  auto* name = reinterpret_cast<sockaddr*>(&bound);
  const int on = 1;
  const int descriptor = socket(bound.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(descriptor, name, size) != 0 || listen(descriptor, SOMAXCONN) != 0 ||
      getsockname(descriptor, name, &size) != 0) {
    const std::string why = std::generic_category().message(errno);
    close(descriptor);
    fail(Status::environment, "--listen {}: {}; choose another address, or port 0 for a free one",
         address.text, why);
  }
  static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
  return {descriptor, ntohs(reinterpret_cast<const sockaddr_in&>(bound).sin_port)};
}

u64 make_room_for_connections(u64 wanted) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::clamp<rlim_t>(2 * wanted, files.rlim_cur, files.rlim_max);
  setrlimit(RLIMIT_NOFILE, &files);
  return std::min<u64>(wanted, files.rlim_cur / 2);  // MPI has sockets too
}

bool has_hung_up(int socket) {
  pollfd watched{.fd = socket, .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

Deadlines::Deadlines() : watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

void Deadlines::set(int socket, double seconds_from_now) {
  const std::lock_guard lock(mutex_);
  due_[socket] = clock_.seconds() + seconds_from_now;
}

void Deadlines::extend(int socket, double seconds) {
  const std::lock_guard lock(mutex_);
  if (const auto found = due_.find(socket); found != due_.end()) found->second += seconds;
}

void Deadlines::clear(int socket) {
  const std::lock_guard lock(mutex_);
  due_.erase(socket);
}

void Deadlines::watch(const std::stop_token& stop) {
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    alarm.wait_for(lock, stop, std::chrono::milliseconds(250), [] { return false; });
    const double now = clock_.seconds();
    for (const auto& [socket, due] : due_) {
      if (due < now) shutdown(socket, SHUT_RDWR);
    }
  }
}

}  // namespace octopir
