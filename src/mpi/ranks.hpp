// A set of MPI ranks and the messages between them. Sizes are 64-bit: long messages go in pieces.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/range.hpp"

namespace octopir {

/// An error that every rank of a set throws at the same point, so that they can go on together.
/// After any other exception the ranks are out of step, and the job must be aborted.
class SharedError : public Error {
 public:
  using Error::Error;
};

struct Outgoing {
  u64 to = 0;
  ByteView bytes;
};

struct Incoming {
  u64 from = 0;
  ByteSpan bytes;
};

/// Every call but `transfer` and the accessors is collective. Rank 0 is the set's leader.
class Ranks {
 public:
  /// All the ranks of the job. MPI has started.
  static Ranks world();

  u64 rank() const { return rank_; }
  u64 size() const { return size_; }
  bool leads() const { return rank_ == 0; }

  /// Those of these ranks that give the same `colour`, in the same order.
  Ranks split(u64 colour) const;

  /// Those of these ranks that share this one's memory.
  Ranks on_this_node() const;

  /// The same ranks, but they spin where they would sleep. That is for short waits, on cores that
  /// nobody else needs. All of them must then make their calls on such a copy.
  Ranks spinning() const;
  bool spins() const { return spins_; }

  /// Runs `work`, which does not communicate, then waits for the others. If it threw on any rank,
  /// all of them throw the lowest such rank's error, as a SharedError.
  void agree(const std::function<void()>& work) const;

  /// The same, with work for the leader alone.
  void on_leader(const std::function<void()>& work) const;

  void wait_for_all() const;

  /// From `root`, into buffers that have the right size already.
  void broadcast(ByteSpan bytes, u64 root = 0) const;

  /// `root`'s text, whatever its length.
  std::string broadcast_text(std::string text, u64 root = 0) const;

  /// XORs everyone's `bytes` into the leader's.
  void xor_to_leader(ByteSpan bytes) const;

  /// The leader's `value`, on every rank. It goes straight to each, so that ranks that have fallen
  /// asleep waiting for it wake in one step. Ranks that spin pass it down a tree.
  template <class T>
  requires std::is_trivially_copyable_v<T> T announce(T value)
  const {
    announce_bytes({reinterpret_cast<u8*>(&value), sizeof value});
    return value;
  }

  /// Every rank's `value`, on every rank.
  template <class T>
  requires std::is_trivially_copyable_v<T> std::vector<T> collect(const T& value)
  const {
    std::vector<T> all(size_);
    collect_bytes(&value, sizeof value, all.data());
    return all;
  }

  /// Sends and receives all of these at once. Between two ranks, messages match in order, and
  /// have the same sizes on both sides. Those that are listed together travel together.
  void transfer(std::span<const Outgoing> outgoing, std::span<const Incoming> incoming) const;

 private:
  friend class Messages;
  struct Communicator;
  explicit Ranks(std::shared_ptr<const Communicator> communicator);
  void announce_bytes(ByteSpan bytes) const;
  void collect_bytes(const void* mine, u64 size, void* all) const;

  std::shared_ptr<const Communicator> communicator_;
  u64 rank_ = 0;
  u64 size_ = 0;
  bool spins_ = false;
};

}  // namespace octopir
