#include "mpi/watchdog.hpp"

#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "base/file.hpp"
#include "base/log.hpp"

namespace octopir {

Watchdog::Watchdog(std::chrono::seconds limit, Error error)
    : thread_([limit, error = std::move(error)](const std::stop_token& called_off) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, called_off, limit, [] { return false; });
        if (called_off.stop_requested()) return;
        remove_temporary_files();
        std::_Exit(static_cast<int>(report(error)));
      }) {}

}  // namespace octopir
