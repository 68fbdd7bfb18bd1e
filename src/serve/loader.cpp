#include "serve/loader.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>
#include <tuple>

#include "base/log.hpp"
#include "base/text.hpp"
#include "engine/memory.hpp"
#include "mpi/launch.hpp"
#include "mpi/threads.hpp"

namespace octopir {
namespace {

/// Linux then gives the load a seventh of a core that a pass wants too. With more, lookups slow
/// down (tests/speed/reload.py), and with much less, it would hardly end on a busy machine.
constexpr int kLoaderNiceness = 8;

bool would_stream(const Host& host) {
  return shard_bytes(host.profile(), host.ranks().size()) > host.resources().memory_bytes;
}

/// What a rank needs beside its shard.
RankMemory extra_memory_of(const Host& host) {
  const Resources& resources = host.resources();
  return rank_memory(host.profile(), host.ranks().size(), /*batch=*/1, resources.threads,
                     resources.memory_bytes);
}

/// Before anything is allocated, as Linux kills a process that takes too much.
void require_room(const Host& host, const World& world, const Hardware& before) {
  const u64 shard = shard_bytes(host.profile(), host.ranks().size());
  const bool must_hold = !before.streams && before.gpu.empty();
  if (must_hold && would_stream(host) && host.resources().memory_capped) {
    fail(Status::environment,
         "{} does not fit in memory: a shard takes {}, and run.memory_bytes is {}; start the "
         "server again, with more, or to stream it",
         host.database().origin(), human_bytes(shard), human_bytes(host.resources().memory_bytes));
  }
  const bool holds = must_hold || (before.gpu.empty() && !would_stream(host));
  const RankMemory extra = extra_memory_of(host);
  const u64 needed = (holds ? shard : 0) + std::max(extra.answer_bytes, extra.setup_bytes) +
                     host.profile().hint_bytes;  // which is copied into its message
  if (const u64 room = world.memory_bytes / 4 * 3; needed > room) {
    fail(Status::environment,
         "{} does not fit in memory: rank {} needs {}, and has {} beside what it serves; start the "
         "server again, or on more nodes",
         host.database().origin(), world.ranks.rank(), human_bytes(needed), human_bytes(room));
  }
}

Loaded load_next(World world, const ServedFile& source, u64 serial, const Hardware& before) {
  const Ranks& ranks = world.ranks;
  world.memory_bytes = std::min(world.memory_bytes, survey(ranks).memory_bytes);
  // A GPU that has come free meanwhile would be opened by this thread, and driven by another.
  Settings settings = source.settings;
  if (before.gpu.empty()) settings.set("run.device", {{std::string("cpu")}, "a reload"});
  auto host = std::make_unique<Host>(world, source.database, settings);
  ranks.agree([&] { require_room(*host, world, before); });
  const bool streams = host->load().hardware(1).streams;
  ranks.agree([&] {
    if (!streams || before.streams) return;
    fail(Status::environment,
         "{} does not fit in the GPU's memory beside what is served; start the server again, or on "
         "more GPUs",
         source.database.string());
  });
  HeldVersion version = make_version(*host, serial);
  return {std::move(host), std::move(version)};
}

}  // namespace

u64 resident_bytes_of(const Host& host) {
  const u64 shard = would_stream(host) ? 0 : shard_bytes(host.profile(), host.ranks().size());
  return shard + extra_memory_of(host).answer_bytes;
}

std::future<Loaded> start_loading(const World& world, const ServedFile& source, u64 serial,
                                  const Hardware& before) {
  const bool beside = granted_callers() == Callers::any_thread && before.gpu.empty();
  if (!beside) note("lookups wait for this load, as it cannot share a GPU or this MPI with them");
  const auto work = [=, caller = std::this_thread::get_id()] {
    // It holds for this thread alone, and the team that it starts. A failure costs only time.
    if (std::this_thread::get_id() != caller) std::ignore = nice(kLoaderNiceness);
    try {
      return load_next(world, source, serial, before);
    } catch (const SharedError&) {
      throw;
    } catch (...) {
      if (world.ranks.size() > 1) std::terminate();  // they are out of step: see reporting_failure
      throw;
    }
  };
  // It is also deferred where no thread can be started.
  const Unpinned for_the_thread;
  auto loading =
      std::async(beside ? std::launch::async | std::launch::deferred : std::launch::deferred, work);
  if (loading.wait_for(std::chrono::seconds(0)) == std::future_status::deferred) loading.wait();
  return loading;
}

}  // namespace octopir
