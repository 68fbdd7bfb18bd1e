// The way in: from the leader's batch to the part of each query that a rank uses.
#pragma once

#include "engine/routing/relay.hpp"

namespace octopir {

/// One batch as a rank has it. Its memory serves batch after batch.
struct Delivery {
  u64 count = 0;
  std::vector<Query> queries;
  Trouble trouble;
};

class Dispatcher {
 public:
  /// Queries are `cut` as HasShares takes them, or else reach every rank whole.
  Dispatcher(Ranks group, const Profile& profile, const Split& split, bool cut);

  /// Starts to send the leader's `batch` of `count` queries. The delivery is complete when the
  /// relay has finished. Collective.
  std::unique_ptr<routing::Relay> send(std::span<const Query> batch, u64 count, Delivery& delivery,
                                       routing::Scratch& scratch);

  /// Refuses a query of the wrong size.
  void check(std::span<const Query> batch) const;

 private:
  Ranks group_;
  u64 query_bytes_;
  u64 pieces_;
  std::vector<routing::Route> routes_;
  u64 largest_batch_ = 0;  ///< for which the scratch has room
};

}  // namespace octopir
