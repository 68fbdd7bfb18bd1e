#include "mpi/world.hpp"

#include <malloc.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>

#include "base/file.hpp"
#include "mpi/threads.hpp"

namespace octopir {
namespace {

/// The value of a "Field:  123 kB" line.
std::optional<u64> kibibytes_in(const char* path, std::string_view field) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(field)) return std::strtoull(&line[field.size()], nullptr, 10) * kKiB;
  }
  return std::nullopt;
}

/// The tightest memory limit on this process's cgroup or one above it, as Slurm and containers set.
u64 cgroup_limit_bytes() {
  u64 limit = std::numeric_limits<u64>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool version_2 = line.starts_with("0::");
    if (!version_2 && line.find(":memory:") == std::string::npos) continue;
    const fs::path root = version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (fs::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      std::ifstream file(root / group / (version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (u64 bytes = 0; file >> bytes) limit = std::min(limit, bytes);
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

u64 free_memory_bytes() {
  const u64 installed = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min(kibibytes_in("/proc/meminfo", "MemAvailable:").value_or(installed),
                  cgroup_limit_bytes());
}

/// How many of the node's ranks, this one included, may run on one of this rank's cores.
u64 ranks_sharing_cores(const Ranks& node) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  const auto overlaps = [&](cpu_set_t theirs) {
    CPU_AND(&theirs, &theirs, &mine);
    return CPU_COUNT(&theirs) > 0;
  };
  return std::max<u64>(1, std::ranges::count_if(node.collect(mine), overlaps));
}

std::vector<std::string> host_names(const Ranks& ranks, const Ranks& node) {
  struct Host {
    std::array<char, 72> name{};
    bool first_on_node = false;
  };
  Host mine{.first_on_node = node.leads()};
  gethostname(mine.name.data(), mine.name.size() - 1);
  std::vector<std::string> names;
  for (const Host& host : ranks.collect(mine)) {
    if (host.first_on_node) names.emplace_back(host.name.data());
  }
  return names;
}

}  // namespace

World survey(const Ranks& ranks) {
  const Ranks node = ranks.on_this_node();
  const u64 cores = omp_get_num_procs();
  const u64 fair_share = std::max<u64>(1, cores / ranks_sharing_cores(node));
  const bool chosen = std::getenv("OMP_NUM_THREADS") != nullptr;
  return {.ranks = ranks,
          .hosts = host_names(ranks, node),
          .threads = chosen ? omp_get_max_threads() : std::min(fair_share, thread_limit()),
          .memory_bytes = free_memory_bytes() / node.size()};
}

u64 peak_memory_bytes() { return kibibytes_in("/proc/self/status", "VmHWM:").value_or(0); }

void reset_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

}  // namespace octopir
