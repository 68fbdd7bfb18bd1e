// Which ranks play which server.
#pragma once

#include "base/range.hpp"

namespace octopir {

/// Each server gets a contiguous group of ranks, the first groups one more where they do not
/// divide. With fewer ranks than servers, all the ranks play each server in turn.
struct Placement {
  u64 ranks = 1;
  u64 servers = 1;

  bool takes_turns() const { return ranks < servers; }

  Range ranks_of(u64 server) const {
    return takes_turns() ? Range{0, ranks} : Range{0, ranks}.part(server, servers);
  }

  Range servers_of(u64 rank) const {
    if (takes_turns()) return {0, servers};
    u64 server = 0;
    while (!ranks_of(server).contains(rank)) ++server;
    return {server, server + 1};
  }

  /// The smallest group, which has the largest shards.
  u64 ranks_per_server() const { return ranks_of(servers - 1).size(); }
};

}  // namespace octopir
