// A limit on calls into a library that may wait for ever, and cannot be cancelled.
#pragma once

#include <chrono>
#include <thread>

#include "base/error.hpp"

namespace octopir {

/// If it still exists after `limit`, it reports `error` and ends the process with that status. The
/// launcher then ends the other ranks.
class Watchdog {
 public:
  Watchdog(std::chrono::seconds limit, Error error);

 private:
  std::jthread thread_;
};

}  // namespace octopir
