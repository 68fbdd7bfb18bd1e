#include "engine/gpu/nearest.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

namespace octopir {

int own_numa_node() {
  unsigned node = 0;
  cpu_set_t allowed;
  if (syscall(SYS_getcpu, nullptr, &node, nullptr) != 0 ||
      sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return -1;
  }
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed)) continue;
    const std::string link = fmt::format("/sys/devices/system/node/node{}/cpu{}", node, core);
    if (access(link.c_str(), F_OK) != 0) return -1;
  }
  return static_cast<int>(node);
}

/// Deals the whole rounds, and then what is left: each time first to the ranks with a near GPU.
std::vector<u64> nearest_gpus(std::span<const int> ranks, std::span<const int> gpus) {
  constexpr u64 kNone = ~u64{0};
  std::vector<u64> chosen(ranks.size(), kNone);
  const auto deal = [&](u64 rounds) {
    std::vector<u64> room(gpus.size(), rounds);
    for (const bool near : {true, false}) {
      for (u64 r = 0; r < ranks.size(); ++r) {
        std::optional<u64> best;
        for (u64 g = 0; chosen[r] == kNone && g < gpus.size(); ++g) {
          const bool suits = !near || (ranks[r] >= 0 && ranks[r] == gpus[g]);
          if (suits && room[g] > (best ? room[*best] : 0)) best = g;
        }
        if (best) --room[chosen[r] = *best];
      }
    }
  };
  deal(ranks.size() / gpus.size());
  deal(1);
  return chosen;
}

}  // namespace octopir
