#include "cli/plan_views.hpp"

#include "base/text.hpp"

namespace octopir::cli {
namespace {

using model::Candidate;
using model::Scenario;
using Rows = std::vector<std::vector<std::string>>;

std::string time_cell(double seconds) { return seconds > 0 ? human_seconds(seconds) : "-"; }
std::string bytes_cell(u64 bytes) { return bytes > 0 ? human_bytes(bytes) : "-"; }

std::string figure(double value) {
  return value >= 100 && value < 1e18 ? with_commas(std::llround(value))
                                      : fmt::format("{:.3g}", value);
}

std::string times(double ratio) { return figure(ratio) + "x"; }

std::string name_cell(const Candidate& candidate) {
  return fmt::format(fmt::runtime(candidate.eligible ? "{}" : "({})"), candidate.profile.name);
}

std::string describe_targets(const model::Targets& targets) {
  std::vector<std::string> parts;
  if (targets.seconds) parts.push_back("the server's reply in " + human_seconds(*targets.seconds));
  if (targets.lookups_per_second) {
    parts.push_back(fmt::format("{:g} lookups a second", *targets.lookups_per_second));
  }
  return listed(parts, "at");
}

std::string describe_node(const Scenario& s) {
  const model::Machine& node = s.node;
  return fmt::format("{}, {} of memory, a link of {:g} Gbit/s{}", counted(node.cores, "core"),
                     human_bytes(node.memory_bytes), s.interconnect_gbits,
                     s.on_gpus ? fmt::format(", and {} with {} each: {}", counted(node.gpus, "GPU"),
                                             human_bytes(node.gpu_memory_bytes), node.gpu)
                               : "");
}

std::string heading(const PlanView& view) {
  const Scenario& s = view.scenario;
  const model::Network& network = s.network;
  Rows rows{{"database",
             fmt::format("{} of {}, {} in all", counted(s.database.count, "record"),
                         human_bytes(s.database.bytes), human_bytes(s.database.total_bytes()))},
            {"network",
             fmt::format("{}: {} Mbit/s down, {} up, {:g} ms a round trip", network.name,
                         network.down_mbits, network.up_mbits, 1e3 * network.latency_seconds)}};
  if (s.keys > 1) rows.push_back({"lookup", fmt::format("{} at once", counted(s.keys, "key"))});
  if (s.batch) rows.push_back({"batch", fmt::format("{} a pass", counted(*s.batch, "lookup"))});
  const model::Machine& node = s.node;
  const std::string rank = fmt::format("{} of {}", counted(s.threads, "thread"), node.processor);
  if (s.targets.any()) {
    rows.push_back({"target", describe_targets(s.targets)});
    rows.push_back({"ranks", fmt::format("each of {}", rank)});
  } else {
    rows.push_back({"ranks", fmt::format("{}, each of {}", with_commas(s.ranks), rank)});
  }
  if (s.on_gpus) rows.push_back({"", "or, with a scheme whose scan was timed there, of one GPU"});
  if (s.targets.any() || !node.is_here) rows.push_back({"node", describe_node(s)});
  if (view.is_projection()) {
    rows.push_back(
        {"PROJECTION",
         fmt::format("beyond this machine: every node is taken to be like {}, with its shards in "
                     "memory",
                     node.is_here ? "it" : "that one")});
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
    row.push_back(times(view.speedup(candidate)));
  }
  return columns(rows);
}

std::string trust_table(const PlanView& view) {
  Rows rows{
      {"scheme", "servers", "up", "down", "hint", "set-up", "security", "private as long as"}};
  for (const Candidate& candidate : view.plan.candidates) {
    const Profile& p = candidate.profile;
    const model::Estimate& made = candidate.estimate;
    rows.push_back({name_cell(candidate), std::to_string(p.servers),
                    bytes_cell(made.key_bytes + made.query_bytes), bytes_cell(made.reply_bytes),
                    bytes_cell(p.hint_bytes), time_cell(made.setup_seconds),
                    (candidate.insecure() ? "INSECURE: " : "") + p.security.level,
                    p.security.rests_on});
  }
  return columns(rows);
}

/// Its nodes, ranks and GPUs are those of all of a scheme's servers and replicas.
std::string cluster_table(const PlanView& view) {
  Rows rows{{"scheme", "nodes", "ranks", "GPUs", "servers x replicas x ranks", "batch", "pass",
             "wait", "lookups/s", "memory/rank"}};
  for (const Candidate& candidate : view.plan.candidates) {
    if (!candidate.estimate.sizing.cluster) continue;
    const model::Cluster& c = *candidate.estimate.sizing.cluster;
    rows.push_back({name_cell(candidate), with_commas(candidate.nodes()),
                    with_commas(candidate.ranks()),
                    candidate.gpus() > 0 ? with_commas(candidate.gpus()) : "-",
                    fmt::format("{} x {} x {}", candidate.profile.servers, c.replicas, c.ranks),
                    with_commas(c.batch), time_cell(c.pass_seconds), time_cell(c.wait_seconds),
                    figure(c.lookups_per_second()), human_bytes(c.rank_bytes)});
  }
  return rows.size() > 1 ? columns(rows) + '\n' : "";
}

std::string verdict(const Candidate& candidate, const PlanView& view) {
  std::string who = candidate.profile.name + (candidate.insecure() ? " (INSECURE)" : "");
  if (candidate.estimate.sizing.cluster) {
    who += fmt::format(", on {} with {}", counted(candidate.nodes(), "node"),
                       counted(candidate.ranks(), candidate.gpus() > 0 ? "GPU" : "rank"));
  }
  const double ratio = view.speedup(candidate);
  return fmt::format("{}, in {}: {} downloading everything ({})", who,
                     human_seconds(candidate.total()),
                     ratio <= 1 ? "no faster than" : times(ratio) + " as fast as",
                     human_seconds(view.scenario.download_seconds()));
}

std::string when_to_download(const Candidate& winner, const PlanView& view) {
  if (view.speedup(winner) <= 1) {
    return "Downloading everything is cheaper: it is as private, and needs only a file server.\n";
  }
  return fmt::format("Beyond {} keys in such lookups, downloading everything is cheaper.\n",
                     figure(view.break_even_keys(winner)));
}

std::string exclusions(const model::Plan& plan) {
  std::string text;
  for (const model::Refusal& refusal : plan.refusals) {
    text += fmt::format("{} cannot serve this database: {}.\n", refusal.scheme, refusal.reason);
  }
  for (const model::Refusal& miss : plan.misses) {
    text += fmt::format("{} cannot meet the target: {}.\n", miss.scheme, miss.reason);
  }
  if (!std::ranges::all_of(plan.candidates, &Candidate::eligible)) {
    text += "A scheme in parentheses cannot win: it needs --insecure, or a higher --max-servers.\n";
  }
  return text;
}

std::string conclusion(const PlanView& view) {
  const model::Plan& plan = view.plan;
  std::string text = exclusions(plan);
  const Candidate* winner = plan.winner();
  if (winner == nullptr) return text + "No scheme qualifies.\n";
  const model::Machine& node = view.scenario.node;
  if (winner->estimate.shard_bytes > node.memory_bytes) {
    text += fmt::format("Each rank of {} would hold {}, and {} has {}: add ranks.\n",
                        winner->profile.name, human_bytes(winner->estimate.shard_bytes),
                        node.is_here ? "this machine" : "a node", human_bytes(node.memory_bytes));
  }
  text += fmt::format("{}: {}.\n", view.scenario.targets.any() ? "Smallest" : "Fastest",
                      verdict(*winner, view));
  if (const Candidate* single = plan.winner(1); single != nullptr && single != winner) {
    text += fmt::format("With one server: {}.\n", verdict(*single, view));
  }
  return text + when_to_download(*winner, view);
}

}  // namespace

std::string PlanView::as_text() const {
  if (plan.candidates.empty()) return fmt::format("{}\n{}", heading(*this), conclusion(*this));
  return fmt::format("{}\n{}\n{}\n{}{}", heading(*this), time_table(*this), trust_table(*this),
                     cluster_table(*this), conclusion(*this));
}

}  // namespace octopir::cli
