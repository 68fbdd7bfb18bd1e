#include "engine/memory.hpp"

#include "engine/routing/itinerary.hpp"
#include "engine/shard.hpp"
#include "engine/share.hpp"

namespace octopir {
namespace {

/// What the leader holds of one query's stages.
struct StageBytes {
  std::vector<u64> outputs;  ///< of each stage but the last
  std::vector<u64> inputs;   ///< to the stage after it
  u64 scratch = 0;

  StageBytes(std::span<const Stage> stages, const Split& split) {
    for (u64 s = 0; s + 1 < stages.size(); ++s) {
      const routing::Route route = routing::likely_route(stages, s, split, 0);
      const bool alone = split.ranks() == 1;  // and then an output becomes the input, uncopied
      outputs.push_back(alone ? 0 : route.held(0).size());
      inputs.push_back(route.delivered().size());
      if (!alone) scratch = std::max(scratch, route.scratch_bytes());
    }
  }

  /// Inputs are kept for the next batch, and an output lasts until it has been exchanged.
  u64 peak() const {
    u64 kept = 0;
    u64 most = 0;
    for (u64 s = 0; s < inputs.size(); ++s) most = std::max(most, (kept += inputs[s]) + outputs[s]);
    return most;
  }
};

u64 answer_bytes(const Profile& profile, const Split& split, u64 batch, u64 threads) {
  const bool cut = profile.selectors.bits > 0;
  const u64 pieces = cut ? profile.selectors.pieces : 1;
  const StageBytes stages(answer_stages(profile), split);
  u64 own_query = 0;
  u64 scratch = stages.scratch;
  for (const routing::Route& route : routing::query_routes(profile, split, cut, 0)) {
    own_query += pieces * route.delivered().size();
    if (split.ranks() > 1) scratch = std::max(scratch, pieces * route.scratch_bytes());
  }
  const Workspace& workspace = profile.workspace;
  const u64 sums = std::max(stages.outputs.front(), stages.inputs.front());
  const u64 query_copies = workspace.query_copies + (split.ranks() > 1 ? 1 : 0);
  const u64 each = profile.key_bytes + profile.query_bytes + query_copies * own_query + scratch +
                   stages.peak() + workspace.output_copies * sums + workspace.query_bytes;
  return batch * each + threads * workspace.thread_bytes + workspace.rank_bytes;
}

u64 setup_bytes(const Profile& profile, const Split& split, u64 prepared_bytes, u64 threads) {
  const u64 loading =
      split.column_bands > 1 ? 3 * std::max(kLoadBytes, profile.stages.front().row_bytes) : 0;
  if (profile.setup_stages.empty()) return loading;
  const StageBytes stages(setup_stages(profile), split);
  const u64 at_once =
      std::min(threads, rows_of(profile.setup_stages.back(), 0, split.ranks()).size());
  const u64 last_stage =
      stages.inputs.front() + prepared_bytes + at_once * profile.workspace.setup_row_bytes;
  return std::max(loading, stages.scratch + std::max(stages.peak(), last_stage));
}

}  // namespace

RankMemory rank_memory(const Profile& profile, u64 ranks, u64 batch, u64 threads,
                       u64 shard_memory_bytes) {
  const Split split = best_split(profile, ranks, shard_memory_bytes);
  const u64 prepared = rows_of(profile.stages.back(), 0, ranks).size() * profile.prepared_row_bytes;
  const Share share = split.share_of(profile.stages.front(), 0);
  return {
      .shard_bytes = Shard::held_bytes(share.rows.size(), share.columns.size(), shard_memory_bytes),
      .answer_bytes = prepared + profile.hint_bytes + answer_bytes(profile, split, batch, threads),
      .setup_bytes = setup_bytes(profile, split, prepared, threads)};
}

}  // namespace octopir
