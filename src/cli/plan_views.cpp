#include "cli/plan_views.hpp"

#include "base/text.hpp"
#include "results/attributes.hpp"

namespace octopir::cli {
namespace {

using model::Candidate;
using model::Scenario;
using Rows = std::vector<std::vector<std::string>>;

u64 upload_bytes(const Profile& p) { return p.servers * (p.key_bytes + p.query_bytes); }
u64 download_bytes(const Profile& p) { return p.servers * p.reply_bytes; }

double speedup(const Candidate& candidate, const Scenario& scenario) {
  return scenario.download_seconds() / candidate.total();
}

std::string time_cell(double seconds) { return seconds > 0 ? human_seconds(seconds) : "-"; }
std::string bytes_cell(u64 bytes) { return bytes > 0 ? human_bytes(bytes) : "-"; }

std::string times(double ratio) {
  return ratio >= 100 ? with_commas(std::llround(ratio)) + "x" : fmt::format("{:.3g}x", ratio);
}

std::string name_cell(const Candidate& candidate) {
  return fmt::format(fmt::runtime(candidate.eligible ? "{}" : "({})"), candidate.profile.name);
}

std::string heading(const PlanView& view) {
  const Scenario& s = view.scenario;
  const model::Network& network = s.network;
  Rows rows{
      {"database",
       fmt::format("{} of {}, {} in all", counted(s.database.count, "record"),
                   human_bytes(s.database.bytes), human_bytes(s.database.total_bytes()))},
      {"network", fmt::format("{}: {} Mbit/s down, {} up, {:g} ms a round trip", network.name,
                              network.down_mbits, network.up_mbits, 1e3 * network.latency_seconds)},
      {"ranks", fmt::format("{}, each of {} of {}", with_commas(s.ranks),
                            counted(view.machine.threads, "thread"), view.machine.processor)}};
  if (view.is_projection()) {
    rows.push_back({"PROJECTION",
                    "beyond this machine: every node is taken to be like it, with its shards in "
                    "memory"});
  }
  return columns(rows);
}

std::string time_table(const PlanView& view) {
  Rows rows{{"scheme", "generate", "upload", "evaluate", "download", "decode",
             view.scenario.queries == 1 ? "hint" : "hint/" + with_commas(view.scenario.queries),
             "total", "speed-up"}};
  for (const Candidate& candidate : view.plan.candidates) {
    const model::Seconds& s = candidate.estimate.seconds;
    std::vector<std::string>& row = rows.emplace_back(1, name_cell(candidate));
    for (const double seconds :
         {s.generate, s.upload, s.evaluate, s.download, s.decode, s.hint, s.total()}) {
      row.push_back(time_cell(seconds));
    }
    row.push_back(times(speedup(candidate, view.scenario)));
  }
  return columns(rows);
}

std::string trust_table(const PlanView& view) {
  Rows rows{
      {"scheme", "servers", "up", "down", "hint", "set-up", "security", "private as long as"}};
  for (const Candidate& candidate : view.plan.candidates) {
    const Profile& p = candidate.profile;
    rows.push_back({name_cell(candidate), std::to_string(p.servers), bytes_cell(upload_bytes(p)),
                    bytes_cell(download_bytes(p)), bytes_cell(p.hint_bytes),
                    time_cell(candidate.estimate.setup_seconds),
                    (candidate.insecure() ? "INSECURE: " : "") + p.security.level,
                    p.security.rests_on});
  }
  return columns(rows);
}

std::string verdict(const Candidate& candidate, const Scenario& scenario) {
  const double ratio = speedup(candidate, scenario);
  const std::string who =
      fmt::format("{}{}, in {}", candidate.profile.name, candidate.insecure() ? " (INSECURE)" : "",
                  human_seconds(candidate.total()));
  const std::string download = human_seconds(scenario.download_seconds());
  if (ratio <= 1)
    return fmt::format("{}: no faster than downloading everything ({})", who, download);
  return fmt::format("{}: {} as fast as downloading everything ({})", who, times(ratio), download);
}

std::string conclusion(const PlanView& view) {
  const model::Plan& plan = view.plan;
  std::string text;
  for (const model::Refusal& refusal : plan.refusals) {
    text += fmt::format("{} cannot serve this database: {}.\n", refusal.scheme, refusal.reason);
  }
  if (!std::ranges::all_of(plan.candidates, &Candidate::eligible)) {
    text += "A scheme in parentheses cannot win: it needs --insecure, or a higher --max-servers.\n";
  }
  const Candidate* winner = plan.winner();
  if (winner == nullptr) return text + "No scheme qualifies.\n";
  if (winner->estimate.shard_bytes > view.machine.memory_bytes) {
    text += fmt::format("Each rank of {} would hold {}, and this machine has {}: add ranks.\n",
                        winner->profile.name, human_bytes(winner->estimate.shard_bytes),
                        human_bytes(view.machine.memory_bytes));
  }
  text += fmt::format("Fastest: {}.\n", verdict(*winner, view.scenario));
  if (const Candidate* single = plan.winner(1); single != nullptr && single != winner) {
    text += fmt::format("With one server: {}.\n", verdict(*single, view.scenario));
  }
  return text;
}

Json candidate_json(const Candidate& candidate, const Scenario& scenario) {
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
          {"query_bytes", p.servers * p.query_bytes},
          {"key_bytes", p.servers * p.key_bytes},
          {"reply_bytes", download_bytes(p)},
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
          {"speedup", speedup(candidate, scenario)},
          {"beats_download", speedup(candidate, scenario) > 1}};
}

Json name_of(const Candidate* candidate) {
  return candidate == nullptr ? Json() : Json(candidate->profile.name);
}

}  // namespace

std::string PlanView::as_text() const {
  if (plan.candidates.empty()) return fmt::format("{}\n{}", heading(*this), conclusion(*this));
  return fmt::format("{}\n{}\n{}\n{}", heading(*this), time_table(*this), trust_table(*this),
                     conclusion(*this));
}

std::string PlanView::as_json() const {
  Json schemes = Json::array();
  for (const Candidate& candidate : plan.candidates)
    schemes.push_back(candidate_json(candidate, scenario));
  Json refused = Json::array();
  for (const model::Refusal& refusal : plan.refusals) {
    refused.push_back({{"scheme", refusal.scheme}, {"reason", refusal.reason}});
  }
  const model::Network& network = scenario.network;
  const Json all{{"format", "octopir-plan"},
                 {"format_version", 1},
                 {"records", scenario.database.count},
                 {"record_bytes", scenario.database.bytes},
                 {"database_bytes", scenario.database.total_bytes()},
                 {"network",
                  {{"name", network.name},
                   {"down_mbits", network.down_mbits},
                   {"up_mbits", network.up_mbits},
                   {"latency_seconds", network.latency_seconds}}},
                 {"ranks", scenario.ranks},
                 {"threads", machine.threads},
                 {"processor", machine.processor},
                 {"interconnect_gbits", scenario.interconnect_gbits},
                 {"queries", scenario.queries},
                 {"projection", is_projection()},
                 {"download_seconds", scenario.download_seconds()},
                 {"winner", name_of(plan.winner())},
                 {"single_server_winner", name_of(plan.winner(1))},
                 {"schemes", schemes},
                 {"refused", refused}};
  return dump(all, 2) + '\n';
}

}  // namespace octopir::cli
