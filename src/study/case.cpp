#include "study/case.hpp"

#include "base/log.hpp"
#include "client/batching.hpp"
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
  made.together = settings.flag("query.together").value_or(false);
  made.repeat = settings.integer("run.repeat", 1, kMaxRepeats).value_or(1);
  made.warmup = settings.integer("run.warmup", 0, kMaxRepeats).value_or(0);
  made.deployment.baseline = settings.flag("run.baseline").value_or(false);
  made.deployment.resources =
      resources_in(settings, world, made.scheme.profile, made.placement.ranks_per_server());
}

Case case_of(const Settings& settings, const World& world, OpenDatabase source,
             std::optional<u64> ranks,
             const std::function<std::vector<Target>(const Database&)>& targets) {
  Case made{.source = std::move(source)};
  world.ranks.agree([&] {
    const Shape& shape = made.database().shape();
    const Blocks blocks{shape.blocks, shape.block_bytes};
    made.scheme = make_scheme(blocks, settings);
    if (leaves_choice(settings)) note(automatic_choice(blocks, settings).reason);
    made.placement = {ranks.value_or(world.ranks.size()), made.scheme.profile.servers};
    made.deployment.behaviour = faults_in(settings, made.placement.servers);
    read_run(settings, world, made);
    if (world.ranks.leads()) made.targets = targets(made.database());
    made.max_bytes = settings.byte_count("query.max_bytes", 1);
    for (Target& target : made.targets) target.max_bytes = made.max_bytes;
  });
  made.lookups = world.ranks.collect<u64>(made.targets.size()).front();
  return made;
}

}  // namespace

Batching Case::batching(u64 count) const {
  const Shape& shape = database().shape();
  if (together) return batching_of(scheme.profile, shape, count, max_bytes);
  return batching_for(scheme.profile, count * blocks_for(shape, max_bytes), /*may_code=*/false);
}

Batching Case::stated_batch() const {
  return together ? batching(batch) : batching_for(scheme.profile, 1, /*may_code=*/false);
}

Case make_case_for(std::vector<Target> targets, const Settings& settings, const World& world,
                   OpenDatabase source) {
  Case made = case_of(settings, world, std::move(source), {}, [&](const Database& database) {
    for (const Target& target : targets) {
      if (const auto why = objection_to(target, database.header())) {
        fail(Status::bad_input, "{}: {}", database.origin(), *why);
      }
    }
    return std::move(targets);
  });
  made.together = true;
  made.batch =
      std::min(made.lookups, std::max(kLargestBatch, made.scheme.profile.blocks_per_query));
  return made;
}

Case make_case(const Settings& settings, const World& world, OpenDatabase source,
               std::optional<u64> ranks) {
  Case made = case_of(settings, world, std::move(source), ranks,
                      [&](const Database& database) { return targets_in(settings, database); });
  if (made.batch > made.lookups) {
    warn(
        fmt::format("query.batch is {}, but there are only {} to batch", made.batch, made.lookups));
    made.batch = made.lookups;
  }
  return made;
}

}  // namespace octopir
