// The versions that the ranks hold: when the next is loaded, and when an old one is let go.
#pragma once

#include <map>

#include "serve/file_watch.hpp"
#include "serve/loader.hpp"
#include "serve/sentinel.hpp"

namespace octopir {

/// Every rank has one, with the same versions. No two versions share a communicator.
class Shelf {
 public:
  /// Opens the first version. Collective.
  Shelf(const World& world, ServedFile source, bool watches);

  /// Loads it, and offers it through `front`, which only the leader has. Collective.
  void load_first(Front* front);

  Host& host(u64 serial) const { return *slots_.at(serial).host; }
  bool loading() const { return loading_.valid(); }

  /// On the leader: how long the next review may wait after the last.
  double seconds_between_reviews() const;

  /// The ranks tell each other what they have seen. Then they switch to a version that all have
  /// loaded, let go of one that nothing uses, and begin a load that is called for. Collective.
  void review(Front* front, Sentinel& sentinel);

  /// Waits for the load under way, and throws it away.
  void abandon_load() { loading_ = {}; }

 private:
  struct Slot {
    std::unique_ptr<Host> host;
    std::weak_ptr<const Version> version;  ///< on the leader
  };

  /// On the leader: a version that is no longer offered, and that no lookup is waiting for.
  std::optional<u64> unused() const;

  void begin_load(Front* front, Sentinel& sentinel);
  void end_load(Front* front);
  void release(u64 serial);

  World world_;
  ServedFile source_;
  std::optional<FileWatch> watch_;  ///< on one rank of each node, as each may have its own copy
  std::map<u64, Slot> slots_;       ///< by serial, so the current one is last
  u64 next_serial_ = 1;
  std::future<Loaded> loading_;
  bool waits_for_room_ = false;  ///< a load failed that may fit once an old version has gone
};

}  // namespace octopir
