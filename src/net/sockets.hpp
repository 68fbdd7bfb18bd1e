// The server's sockets: the one that listens, and a deadline for each that is connected.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "base/bytes.hpp"
#include "base/stopwatch.hpp"
#include "net/address.hpp"

namespace octopir {

struct Listener {
  int descriptor = -1;  ///< the caller's to close
  u64 port = 0;
};

Listener listen_on(const ListenAddress& address);

/// Raises the limit on open files, and returns how many of `wanted` connections it then allows.
u64 make_room_for_connections(u64 wanted);

/// Whether the other end has closed.
bool has_hung_up(int socket);

/// Shuts down sockets whose time is up. A limit on pauses alone would let a client that sends a
/// byte now and then hold its connection for ever.
class Deadlines {
 public:
  Deadlines();

  void set(int socket, double seconds_from_now);
  void extend(int socket, double seconds);

  /// Before the socket is closed, or while it is the server that takes its time.
  void clear(int socket);

 private:
  void watch(const std::stop_token& stop);

  Stopwatch clock_;
  std::mutex mutex_;
  std::map<int, double> due_;
  std::jthread watcher_;
};

}  // namespace octopir
