#include "model/estimate.hpp"

#include "study/placement.hpp"

namespace octopir::model {

Estimate estimate(const Profile& profile, const Rates& rates, const Scenario& scenario) {
  const ServerModel server(profile, rates, scenario);
  Estimate made{.ranks_per_server = Placement{scenario.ranks, profile.servers}.ranks_per_server(),
                .batch = scenario.batch.value_or(1),
                .on_gpus = server.on_gpus()};
  if (scenario.targets.any()) made.sizing = size_cluster(server, scenario);
  if (const std::optional<Cluster>& cluster = made.sizing.cluster) {
    made.ranks_per_server = cluster->ranks;
    made.batch = cluster->batch;
  }
  const Split split = server.split(made.ranks_per_server);
  made.shard_bytes = server.shard_bytes(split);
  made.setup_seconds = server.setup_seconds(split);

  const Profile& form = server.lookup().profile;
  const u64 messages = profile.servers * server.lookup().queries;
  made.key_bytes = messages * form.key_bytes;
  made.query_bytes = messages * form.query_bytes;
  made.reply_bytes = messages * form.reply_bytes;

  const Network& network = scenario.network;
  const double queries = real(server.lookup().queries);
  const double bytes = real(scenario.database.total_bytes());
  const double hint = network.latency_seconds + network.download_seconds(real(profile.hint_bytes));
  made.seconds = {.generate = queries * form.work.query * rates.at(Phase::query, bytes),
                  .upload = network.upload_seconds(real(made.key_bytes + made.query_bytes)),
                  .evaluate = server.pass_seconds(split, made.batch),
                  .download = network.download_seconds(real(made.reply_bytes)),
                  .decode = queries * form.work.decode * rates.at(Phase::decode, bytes),
                  .latency = network.latency_seconds,
                  .hint = profile.hint_bytes == 0 ? 0 : hint / real(scenario.queries)};
  return made;
}

}  // namespace octopir::model
