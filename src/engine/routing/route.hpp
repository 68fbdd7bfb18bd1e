// One rank's messages in an exchange, worked out beforehand. Nothing here communicates.
//
// A route moves ranges of one long string of bytes, such as a query or a stage's output, in hops.
// Every query of a batch takes the same route in the same messages, so their number is fixed.
#pragma once

#include "engine/split.hpp"

namespace octopir::routing {

/// A rank and the bytes that it has, or is to have.
struct Holding {
  u64 rank = 0;
  Range bytes;
  bool joins = false;  ///< they are a further term of what an earlier holding has too
};
using Holdings = std::vector<Holding>;

/// One message. A rank's own bytes are a leg that arrives, and none that leaves.
struct Leg {
  u64 peer = 0;
  Range bytes;
  bool joins = false;
  u64 place = 0;  ///< in the mailbox. Legs that take the same bytes away have the same place
};

/// Messages that travel at once. A hop is one step, unless it brings a rank very many bytes.
struct Step {
  u64 hop = 0;
  std::vector<Leg> leaving;
  std::vector<Leg> arriving;
};

class Route {
 public:
  /// Joined bytes are cut only at multiples of `element_bytes`.
  explicit Route(u64 rank, u64 element_bytes = 1) : rank_(rank), element_bytes_(element_bytes) {}

  // Each rank of the server makes the same calls, but for the group that it names.

  /// One hop. No rank is listed twice on a side.
  void move(const Holdings& from, const Holdings& to);

  /// Each member has a term of all the `bytes`. Their sum ends with holders(group, bytes).
  void fold(std::span<const u64> group, Range bytes);

  /// The way back: from those holders to every member.
  void spread(std::span<const u64> group, Range bytes);

  /// One member has a short string, and several share a long one. So a short one goes along a tree,
  /// in few messages, and a long one is scattered, which spares any rank the whole traffic.
  Holdings holders(std::span<const u64> group, Range bytes) const;

  const std::vector<Step>& steps() const { return steps_; }
  u64 hops() const { return held_.size() - 1; }

  /// What the rank has before this hop, or for `hops()`, at the end.
  Range held(u64 hop) const { return held_[hop]; }
  Range delivered() const { return held_.back(); }

  // For each query: room for the messages of a step, and for what is held between two hops.
  u64 mailbox_bytes() const { return mailbox_bytes_; }
  u64 stopover_bytes(u64 parity) const;
  u64 scratch_bytes() const { return mailbox_bytes_ + stopover_bytes(0) + stopover_bytes(1); }

 private:
  /// The holders of each part of the group. Those of all but the first part join.
  Holdings holders_below(std::span<const u64> group, Range bytes, bool joining) const;

  /// The part of the group that this rank is in, which is empty if it is in none.
  std::span<const u64> own_part(std::span<const u64> group) const;

  void add_step(Step step);

  u64 rank_;
  u64 element_bytes_;
  std::vector<Step> steps_;
  std::vector<Range> held_{1};
  u64 mailbox_bytes_ = 0;
};

}  // namespace octopir::routing
