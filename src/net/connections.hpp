// A client's open connections, and those that it has set aside for its next lookups.
#pragma once

#include <sys/types.h>

#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "base/stopwatch.hpp"

namespace octopir {

/// libcurl's multi handle, which closes its connections when it goes.
class Connections {
 public:
  Connections();
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;
  ~Connections();

  void* handle() const { return handle_; }

  /// Of a transfer that has just ended.
  void note_socket(int socket);

  /// Whether a query would get through: they are this process's, were used a moment ago, and have
  /// been silent since. A server that closes one makes it readable.
  bool are_fit() const;

 private:
  void* handle_;
  pid_t process_;
  std::set<int> sockets_;
  Stopwatch idle_;
};

/// Threads may share it.
class SpareConnections {
 public:
  /// The latest that are fit, or else new ones. It closes all that are not.
  std::shared_ptr<Connections> take();

  void put(std::shared_ptr<Connections> connections);

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<Connections>> spares_;
};

}  // namespace octopir
