// The checked spans of a file that were last read in part, since a neighbour is often read next.
#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

#include "layout/format.hpp"

namespace octopir {

/// Threads may share it.
class RecentSpans {
 public:
  using Name = std::pair<ArrayIndex, u64>;  ///< an array, and the number of a span in it

  /// By default, a span of the payload, and the spans of a directory that a search by name comes
  /// back to.
  explicit RecentSpans(u64 most_bytes = 4 * kMiB) : most_bytes_(most_bytes) {}

  /// `read` makes the span's bytes, if they are not here.
  template <class Read>
  std::shared_ptr<const Bytes> get(Name name, Read read) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(kept_, name, &Kept::first);
    if (found != kept_.end()) {
      kept_.splice(kept_.begin(), kept_, found);
      return found->second;
    }
    lock.unlock();
    auto bytes = std::make_shared<const Bytes>(read());
    lock.lock();
    kept_.emplace_front(name, bytes);
    for (bytes_ += bytes->size(); bytes_ > most_bytes_; kept_.pop_back()) {
      bytes_ -= kept_.back().second->size();
    }
    return bytes;
  }

 private:
  using Kept = std::pair<Name, std::shared_ptr<const Bytes>>;

  u64 most_bytes_;
  std::mutex mutex_;
  std::list<Kept> kept_;  ///< the latest first
  u64 bytes_ = 0;
};

}  // namespace octopir
