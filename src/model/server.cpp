#include "model/server.hpp"

#include "engine/memory.hpp"
#include "model/exchanges.hpp"

namespace octopir::model {
namespace {

/// The program, its libraries and MPI's buffers.
constexpr u64 kProgramBytes = 64 * kMiB;

/// The part of a rank's memory, or of a GPU's, that a plan lets the database have.
constexpr double kShardPart = 0.75;

/// Between a GPU and its host: PCIe 4.0, with 16 lanes.
constexpr double kBusBytesPerSecond = 25e9;

/// The part of a stage's work that falls to its busiest rank.
double busiest_part(u64 rows, u64 ranks) { return real(ceil_div(rows, ranks)) / real(rows); }

Batching lookup_of(const Profile& profile, const Scenario& scenario) {
  const u64 blocks = scenario.keys * scenario.blocks_per_key;
  if (scenario.keys == 1) return {profile, blocks, ceil_div(blocks, profile.blocks_per_query)};
  return batching_for(profile,
                      padded_blocks({scenario.keys, scenario.blocks_per_key, scenario.paged}),
                      scenario.paged);
}

/// What the set-up leaves on the busiest rank.
u64 prepared_share(const Profile& profile, u64 ranks) {
  if (profile.prepared_row_bytes == 0) return 0;
  return ceil_div(profile.setup_stages.back().rows, ranks) * profile.prepared_row_bytes;
}

}  // namespace

ServerModel::ServerModel(const Profile& profile, const Rates& rates, const Scenario& scenario)
    : profile_(profile),
      rates_(rates),
      scenario_(scenario),
      lookup_(lookup_of(profile, scenario)),
      scan_(scan_of(profile.name)),
      on_gpus_(scenario.on_gpus && scan_ && scenario.node.seconds_per_byte(*scan_, true, 1, 1)) {}

u64 ServerModel::ranks_per_node() const {
  const Machine& node = scenario_.node;
  return on_gpus_ ? node.gpus : std::max<u64>(node.cores / scenario_.threads, 1);
}

u64 ServerModel::threads() const {
  return on_gpus_ ? std::max<u64>(scenario_.node.cores / ranks_per_node(), 1) : scenario_.threads;
}

/// GPUs take whole rows.
Split ServerModel::split(u64 ranks) const {
  return on_gpus_ ? Split{ranks, 1} : best_split(profile_, ranks);
}

u64 ServerModel::shard_bytes(const Split& split) const {
  return split.share_of(profile_.stages.front(), 0).bytes();
}

double ServerModel::share(const Split& split) const {
  return real(shard_bytes(split)) / real(profile_.stages.front().input_bytes());
}

/// A scan's rate depends on how much of the data the ranks of a node have together.
double ServerModel::node_share_bytes(const Split& split) const {
  return real(scenario_.database.total_bytes()) * share(split) * rates_.ranks;
}

double ServerModel::rate(Phase phase, double bytes) const {
  return rates_.at(phase, bytes) * real(scenario_.calibrated_threads) / real(threads());
}

double ServerModel::kernel_seconds(const Split& split, double bytes, double queries,
                                   double calibrated) const {
  const Machine& node = scenario_.node;
  const double pieces = real(profile_.selectors.pieces);
  const auto timed = [&](double batch) -> std::optional<double> {
    if (!scan_) return std::nullopt;
    return node.seconds_per_byte(*scan_, on_gpus_, profile_.stages.front().row_bytes,
                                 batch * pieces);
  };
  const std::optional<double> per_byte = timed(queries);
  if (per_byte && on_gpus_) return bytes * *per_byte;
  if (per_byte && node.is_here) return calibrated * *per_byte / *timed(1);

  // One XOR query reads only the rows that it selects.
  const double read_bytes = scan_ == Scan::bit_xor && queries == 1 ? bytes / 2 : bytes;
  return std::max(per_byte ? bytes * *per_byte / real(threads()) : calibrated * queries,
                  read_bytes * real(ranks_on_a_node(split)) / node.read_bytes_per_second);
}

double ServerModel::scan_seconds(const Split& split, double queries) const {
  const Work& work = lookup_.profile.work;
  const double unit = rate(Phase::scan, node_share_bytes(split));
  const auto pass = [&](double count) {
    return kernel_seconds(split, real(shard_bytes(split)), count,
                          profile_.work.scan * share(split) * unit);
  };
  // A batch code's query is a few scans for one query, which other queries cannot share.
  const double scan =
      lookup_.coded_size == 0 ? pass(queries) : queries * pass(1) * work.scan / profile_.work.scan;
  return scan + (on_gpus_ ? 0 : queries * work.repeated * unit / real(split.column_bands));
}

double ServerModel::later_seconds(const Split& split, double queries) const {
  u64 rows = 1;
  for (const Stage& stage : std::span(profile_.stages).subspan(1)) {
    rows = std::max(rows, stage.rows);
  }
  const double each = profile_.work.later * busiest_part(rows, split.ranks()) *
                      rate(Phase::later, real(scenario_.database.total_bytes()));
  // A stage with prepared rows scans those, with the first stage's kernel.
  const u64 prepared = prepared_share(profile_, split.ranks());
  if (prepared > 0) return kernel_seconds(split, real(prepared), queries, each);
  return on_gpus_ ? 0 : queries * each;
}

double ServerModel::pass_seconds(const Split& split, u64 batch) const {
  const double queries = real(batch) * real(lookup_.queries);
  const Fabric fabric{ranks_per_node(), scenario_.interconnect_gbits,
                      scenario_.interconnect_latency_seconds};
  const Profile& form = lookup_.profile;
  const double bus_bytes =
      queries * real(form.query_bytes + form.reply_bytes) / real(split.ranks());
  return (on_gpus_ ? bus_bytes / kBusBytesPerSecond : 0) + scan_seconds(split, queries) +
         later_seconds(split, queries) + exchange_seconds(form, split, queries, fabric);
}

double ServerModel::setup_seconds(const Split& split) const {
  return profile_.work.setup * share(split) * rate(Phase::setup, node_share_bytes(split));
}

u64 ServerModel::rank_bytes(const Split& split, u64 batch) const {
  const RankMemory beside =
      rank_memory(lookup_.profile, split.ranks(), batch * lookup_.queries, threads());
  return kProgramBytes + (on_gpus_ ? 0 : shard_bytes(split)) +
         std::max(beside.answer_bytes, beside.setup_bytes);
}

bool ServerModel::fits(const Split& split, u64 batch) const {
  const Machine& node = scenario_.node;
  const u64 memory_bytes = node.memory_bytes / ranks_on_a_node(split);
  const u64 held = shard_bytes(split) + (on_gpus_ ? prepared_share(profile_, split.ranks()) : 0);
  return real(held) <= kShardPart * real(on_gpus_ ? node.gpu_memory_bytes : memory_bytes) &&
         rank_bytes(split, batch) <= memory_bytes;
}

}  // namespace octopir::model
