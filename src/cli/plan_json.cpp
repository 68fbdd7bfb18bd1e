#include "cli/plan_views.hpp"
#include "results/attributes.hpp"

namespace octopir::cli {
namespace {

using model::Candidate;

Json candidate_json(const Candidate& candidate, const PlanView& view) {
  const Profile& p = candidate.profile;
  const model::Seconds& s = candidate.estimate.seconds;
  return {{"scheme", p.name},
          {"parameters", json_of(p.parameters)},
          {"security", security_label(p.security)},
          {"insecure", candidate.insecure()},
          {"trust", p.security.rests_on},
          {"eligible", candidate.eligible},
          {"servers", p.servers},
          {"ranks_per_server", candidate.estimate.ranks_per_server},
          {"shard_bytes", candidate.estimate.shard_bytes},
          {"query_bytes", candidate.estimate.query_bytes},
          {"key_bytes", candidate.estimate.key_bytes},
          {"reply_bytes", candidate.estimate.reply_bytes},
          {"hint_bytes", p.hint_bytes},
          {"seconds",
           {{"generate", s.generate},
            {"upload", s.upload},
            {"evaluate", s.evaluate},
            {"download", s.download},
            {"decode", s.decode},
            {"latency", s.latency},
            {"hint", s.hint},
            {"total", s.total()}}},
          {"setup_seconds", candidate.estimate.setup_seconds},
          {"speedup", view.speedup(candidate)},
          {"beats_download", view.speedup(candidate) > 1}};
}

Json name_of(const Candidate* candidate) {
  return candidate == nullptr ? Json() : Json(candidate->profile.name);
}

Json refusals_json(std::span<const model::Refusal> refusals) {
  Json all = Json::array();
  for (const model::Refusal& refusal : refusals) {
    all.push_back({{"scheme", refusal.scheme}, {"reason", refusal.reason}});
  }
  return all;
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// A plan that uses none of keys, batches, targets and another machine has version 1's fields
/// alone.
bool is_plain(const model::Scenario& scenario) {
  return scenario.keys == 1 && !scenario.batch && !scenario.targets.any() && scenario.node.is_here;
}

Json cluster_json(const Candidate& candidate, const model::Cluster& cluster) {
  return {{"ranks", candidate.ranks()},
          {"nodes", candidate.nodes()},
          {"gpus", candidate.gpus()},
          {"nodes_per_server", cluster.nodes},
          {"replicas", cluster.replicas},
          {"wait_seconds", cluster.wait_seconds},
          {"lookups_per_second", cluster.lookups_per_second()},
          {"rank_bytes", cluster.rank_bytes}};
}

Json further_json(const Candidate& candidate, const PlanView& view) {
  Json json{{"device", candidate.estimate.on_gpus ? "cuda" : "cpu"},
            {"batch", candidate.estimate.batch},
            {"break_even_keys", view.break_even_keys(candidate)}};
  if (const auto& cluster = candidate.estimate.sizing.cluster) {
    json.update(cluster_json(candidate, *cluster));
  }
  return json;
}

Json further_json(const PlanView& view) {
  const model::Scenario& scenario = view.scenario;
  Json json{{"keys", scenario.keys}};
  if (!scenario.targets.any()) return json;
  const Candidate* winner = view.plan.winner();
  json["target_seconds"] = or_null(scenario.targets.seconds);
  json["target_rate"] = or_null(scenario.targets.lookups_per_second);
  json["nodes"] = winner == nullptr ? Json() : Json(winner->nodes());
  json["gpus"] = winner == nullptr ? Json() : Json(winner->gpus());
  json["missed"] = refusals_json(view.plan.misses);
  return json;
}

}  // namespace

std::string PlanView::as_json() const {
  Json schemes = Json::array();
  for (const Candidate& candidate : plan.candidates) {
    schemes.push_back(candidate_json(candidate, *this));
    if (!is_plain(scenario)) schemes.back().update(further_json(candidate, *this));
  }
  const model::Network& network = scenario.network;
  Json all{{"format", "octopir-plan"},
           {"format_version", 1},
           {"records", scenario.database.count},
           {"record_bytes", scenario.database.bytes},
           {"database_bytes", scenario.database.total_bytes()},
           {"network",
            {{"name", network.name},
             {"down_mbits", network.down_mbits},
             {"up_mbits", network.up_mbits},
             {"latency_seconds", network.latency_seconds}}},
           {"ranks", or_null(ranks())},
           {"threads", scenario.threads},
           {"processor", scenario.node.processor},
           {"interconnect_gbits", scenario.interconnect_gbits},
           {"queries", scenario.queries},
           {"projection", is_projection()},
           {"download_seconds", scenario.download_seconds()},
           {"winner", name_of(plan.winner())},
           {"single_server_winner", name_of(plan.winner(1))},
           {"schemes", schemes},
           {"refused", refusals_json(plan.refusals)}};
  if (!is_plain(scenario)) all.update(further_json(*this));
  return dump(all, 2) + '\n';
}

}  // namespace octopir::cli
