#include "study/case.hpp"

#include "base/log.hpp"
#include "schemes/choice.hpp"
#include "schemes/registry.hpp"

namespace octopir {
namespace {

std::vector<Behaviour> faults_in(const Settings& settings, u64 servers) {
  std::vector<Behaviour> behaviour(servers, Behaviour::honest);
  const auto mark = [&](const char* key, Behaviour fault) {
    for (const u64 server : settings.integers(key).value_or(std::vector<u64>{})) {
      if (server >= servers) {
        settings.refuse(key, "{} names server {}, but the servers are 0 to {}", key, server,
                        servers - 1);
      }
      if (behaviour[server] != Behaviour::honest) {
        settings.refuse(key, "[faults] names server {} twice; give it one fault", server);
      }
      behaviour[server] = fault;
    }
  };
  const bool stale = settings.choice("faults.lie", {"random", "stale"}) == "stale";
  mark("faults.silent", Behaviour::silent);
  mark("faults.lying", stale ? Behaviour::stale : Behaviour::random);
  return behaviour;
}

void read_run(const Settings& settings, const World& world, Case& made) {
  made.batch = settings.integer("query.batch", 1, kMaxBatch).value_or(1);
  made.repeat = settings.integer("run.repeat", 1, kMaxRepeats).value_or(1);
  made.warmup = settings.integer("run.warmup", 0, kMaxRepeats).value_or(0);
  made.deployment.baseline = settings.flag("run.baseline").value_or(false);
  made.deployment.resources =
      resources_in(settings, world, made.scheme.profile, made.placement.ranks_per_server());
}

}  // namespace

Case make_case(const Settings& settings, const World& world, OpenDatabase source,
               std::optional<u64> ranks) {
  Case made{.source = std::move(source)};
  world.ranks.agree([&] {
    const Shape& shape = made.database().shape();
    const Blocks blocks{shape.blocks, shape.block_bytes};
    made.scheme = make_scheme(blocks, settings);
    if (leaves_choice(settings)) note(automatic_choice(blocks, settings).reason);
    made.placement = {ranks.value_or(world.ranks.size()), made.scheme.profile.servers};
    made.deployment.behaviour = faults_in(settings, made.placement.servers);
    read_run(settings, world, made);
    if (world.ranks.leads()) made.targets = targets_in(settings, made.database());
    made.max_bytes = settings.byte_count("query.max_bytes", 1);
    for (Target& target : made.targets) target.max_bytes = made.max_bytes;
  });
  made.lookups = world.ranks.collect<u64>(made.targets.size()).front();
  if (made.batch > made.lookups) {
    warn(
        fmt::format("query.batch is {}, but there are only {} to batch", made.batch, made.lookups));
    made.batch = made.lookups;
  }
  return made;
}

}  // namespace octopir
