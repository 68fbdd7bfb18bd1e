#include "engine/resources.hpp"

#include <omp.h>

#include "engine/split.hpp"
#include "mpi/binding.hpp"
#include "mpi/threads.hpp"
#include "mpi/world.hpp"

namespace octopir {

u64 threads_in(const Settings& settings, const World& world) {
  return granted_threads(settings.integer("run.threads", 1, kMaxThreads).value_or(world.threads));
}

Resources resources_in(const Settings& settings, const World& world, const Profile& profile,
                       u64 ranks) {
  const u64 two_rows = std::min(shard_bytes(profile, ranks), 2 * profile.stages.front().row_bytes);
  const auto cap = settings.byte_count("run.memory_bytes", two_rows);
  const auto device = settings.choice("run.device", {"auto", "cpu", "cuda"});
  // By default, a quarter of the memory is left for messages, tables and the system.
  return {.memory_bytes = cap.value_or(world.memory_bytes / 4 * 3),
          .memory_capped = cap.has_value(),
          .threads = threads_in(settings, world),
          .device = device == "cpu"    ? DeviceChoice::cpu
                    : device == "cuda" ? DeviceChoice::cuda
                                       : DeviceChoice::automatic,
          .gpu_memory_bytes = settings.byte_count("run.gpu_memory_bytes", two_rows),
          .batch = settings.integer("query.batch", 1, ~u32{0}).value_or(1)};
}

bool use_threads(const Resources& resources, const World& world) {
  omp_set_num_threads(static_cast<int>(resources.threads));
  return check_binding(world.ranks);
}

u64 shard_bytes(const Profile& profile, u64 ranks) {
  const Stage& first = profile.stages.front();
  return rows_of(first, 0, ranks).size() * first.row_bytes;
}

}  // namespace octopir
