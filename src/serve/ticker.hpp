// A thread that does one thing at intervals.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "mpi/threads.hpp"

namespace octopir {

/// Calls `tick` after each `interval`, on any of the rank's cores, until the thread is destroyed.
inline std::jthread every(std::chrono::milliseconds interval, std::function<void()> tick) {
  const Unpinned for_the_thread;
  return std::jthread([interval, call = std::move(tick)](const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(lock, done, interval, [&] { return done.stop_requested(); })) call();
  });
}

}  // namespace octopir
