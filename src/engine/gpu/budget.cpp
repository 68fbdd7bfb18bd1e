#include "engine/gpu/budget.hpp"

#include "engine/split.hpp"
#include "schemes/batches.hpp"

namespace octopir {
namespace {

/// For the kernels' code, the driver's rounding, and buffers that are kept for reuse.
constexpr u64 kSlackDivisor = 64;

/// A client may send its largest batch whatever the server expects, so that is allowed for too,
/// while it leaves the shard three quarters.
u64 working_bytes(const Profile& profile, const DeviceServer& server, const Gpu& gpu, u64 rank,
                  u64 ranks) {
  const u64 rows = rows_of(profile.stages.front(), rank, ranks).size();
  const u64 quarter = gpu.memory_bytes / 4;
  const std::optional<u64> setup = server.working_bytes(0, rows);
  if (!setup) return quarter;

  // An exchange pads the outputs to at most twice their size, and receives at most as many again.
  const u64 exchanged = ranks > 1 ? 3 * answer_stages(profile)[1].input_bytes() : 0;
  const auto need = [&](u64 batch) {
    return server.working_bytes(batch, rows).value_or(0) + batch * exchanged;
  };
  return gpu.memory_bytes / kSlackDivisor +
         std::max({*setup, need(gpu.batch), std::min(need(kBatchSizes.back()), quarter)});
}

}  // namespace

DeviceBudget device_budget(const Profile& profile, const DeviceServer& server, const Gpu& gpu,
                           u64 rank, u64 ranks) {
  DeviceBudget budget;
  if (!gpu.capped) {
    budget.working_bytes =
        std::min(working_bytes(profile, server, gpu, rank, ranks), gpu.memory_bytes / 4 * 3);
  }
  budget.shard_bytes = gpu.memory_bytes - budget.working_bytes;
  if (profile.prepared_row_bytes == 0) return budget;

  // Every pass reads all of both, so either is as well kept. The shard needs room to stream.
  const u64 prepared =
      rows_of(profile.setup_stages.back(), rank, ranks).size() * profile.prepared_row_bytes;
  const Stage& first = profile.stages.front();
  const u64 shard = rows_of(first, rank, ranks).size() * server.pitch(first.row_bytes);
  if (prepared + std::min(shard, budget.shard_bytes / 4) <= budget.shard_bytes) {
    budget.prepared_bytes = prepared;
    budget.shard_bytes -= prepared;
  }
  return budget;
}

}  // namespace octopir
