#include "model/estimate.hpp"

#include <cmath>

#include "study/placement.hpp"

namespace octopir::model {
namespace {

/// The part of a stage's work that falls to its busiest rank.
double share_of(u64 rows, u64 ranks) { return real(ceil_div(rows, ranks)) / real(rows); }

/// The query's broadcast and every stage's exchange. A collective takes a step for each doubling
/// of the ranks and, as it is pipelined, moves its bytes about twice.
double exchange_seconds(const Profile& profile, u64 ranks, const Scenario& scenario) {
  if (ranks == 1) return 0;
  double collectives = 1;
  double bytes = 2 * real(profile.key_bytes + profile.query_bytes);
  for (u64 s = 0; s < profile.stages.size(); ++s) {
    const bool last = s + 1 == profile.stages.size();
    const Stage next = last ? Stage{1, profile.reply_bytes} : profile.stages[s + 1];
    const u64 receivers = next.shared_input ? 1 : std::min(ranks, next.rows);
    collectives += 2;  // agreeing that the stage succeeded, and on the outputs' sizes
    if (profile.stages[s].exchange == Exchange::concatenate) {
      collectives += 1;
      bytes += real(next.input_bytes()) / real(receivers);
    } else {
      collectives += real(receivers);  // one reduction for each
      bytes += 2 * real(next.input_bytes());
    }
  }
  return collectives * std::ceil(std::log2(real(ranks))) * scenario.interconnect_latency_seconds +
         8e-9 * bytes / scenario.interconnect_gbits;
}

}  // namespace

Estimate estimate(const Profile& profile, const Rates& rates, const Scenario& scenario) {
  const Work& work = profile.work;
  const Network& network = scenario.network;
  const u64 ranks = Placement{scenario.ranks, profile.servers}.ranks_per_server();
  const Stage& first = profile.stages.front();
  const double share = share_of(first.rows, ranks);
  const double bytes = real(scenario.database.total_bytes());
  const double node_bytes = bytes * share * rates.ranks;

  u64 later_rows = 1;
  for (const Stage& stage : std::span(profile.stages).subspan(1)) {
    later_rows = std::max(later_rows, stage.rows);
  }
  const double evaluate = (work.scan * share + work.repeated) * rates.at(Phase::scan, node_bytes) +
                          work.later * share_of(later_rows, ranks) * rates.at(Phase::later, bytes) +
                          exchange_seconds(profile, ranks, scenario);

  const double servers = real(profile.servers);
  const double hint = network.latency_seconds + network.download_seconds(real(profile.hint_bytes));
  return {.seconds = {.generate = work.query * rates.at(Phase::query, bytes),
                      .upload = network.upload_seconds(
                          servers * real(profile.key_bytes + profile.query_bytes)),
                      .evaluate = evaluate,
                      .download = network.download_seconds(servers * real(profile.reply_bytes)),
                      .decode = work.decode * rates.at(Phase::decode, bytes),
                      .latency = network.latency_seconds,
                      .hint = profile.hint_bytes == 0 ? 0 : hint / real(scenario.queries)},
          .setup_seconds = work.setup * share * rates.at(Phase::setup, node_bytes),
          .ranks_per_server = ranks,
          .shard_bytes = ceil_div(first.rows, ranks) * first.row_bytes};
}

}  // namespace octopir::model
