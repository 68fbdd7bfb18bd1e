#include "engine/split.hpp"

namespace octopir {
namespace {

/// How much larger than by rows alone a share may be, for the sake of less traffic.
constexpr double kUnevenness = 1.04;

u64 units_in(const Stage& first) {
  return first.column_bytes == 0 ? 1 : ceil_div(first.row_bytes, first.column_bytes);
}

/// A rank's units of columns as a part of `total` bytes, of which the last unit takes what is left.
Range band_of(const Split& split, const Stage& first, u64 rank, u64 unit_bytes, u64 total) {
  const Range units = Range{0, units_in(first)}.part(rank % split.column_bands, split.column_bands);
  return {units.begin * unit_bytes, units.end == units_in(first) ? total : units.end * unit_bytes};
}

/// What a rank sends and receives for one query, on average. Each sum is passed on, and so are
/// selectors, to all but one of the ranks in a band of rows.
double traffic_of(const Profile& profile, const Split& split) {
  const Stage& first = profile.stages.front();
  const u64 selectors =
      profile.selectors.pieces * profile.selectors.bytes_for({0, first.rows}).size();
  const u64 sums = units_in(first) * first.column_output_bytes;
  return (real(selectors) * real(2 * split.column_bands - 1) +
          real(sums) * real(2 * split.row_bands)) /
         real(split.ranks());
}

}  // namespace

Share Split::share_of(const Stage& first, u64 rank) const {
  return {rows_of(first, rank / column_bands, row_bands),
          band_of(*this, first, rank, first.column_bytes, first.row_bytes)};
}

Range Split::output_of(const Stage& first, u64 output_bytes, u64 rank) const {
  return band_of(*this, first, rank, first.column_output_bytes, output_bytes);
}

Members Split::same_rows(u64 rank) const {
  Members members(column_bands);
  for (u64 j = 0; j < column_bands; ++j) members[j] = rank - rank % column_bands + j;
  return members;
}

Members Split::same_columns(u64 rank) const {
  const u64 band = rank % column_bands;
  const u64 start = band * row_bands / column_bands;
  Members members(row_bands);
  for (u64 i = 0; i < row_bands; ++i) members[i] = (start + i) % row_bands * column_bands + band;
  return members;
}

Split best_split(const Profile& profile, u64 ranks, u64 memory_bytes) {
  const Stage& first = profile.stages.front();
  Split best{ranks, 1};
  const double most_bytes = kUnevenness * real(best.share_of(first, 0).bytes());
  for (u64 bands = 2; bands <= std::min(ranks, units_in(first)); ++bands) {
    if (ranks % bands != 0) continue;
    const Split split{ranks / bands, bands};
    const u64 bytes = split.share_of(first, 0).bytes();
    if (bytes > memory_bytes || real(bytes) > most_bytes) continue;
    // A tie goes to the narrower bands, whose set-up takes less memory.
    if (traffic_of(profile, split) <= traffic_of(profile, best)) best = split;
  }
  return best;
}

Range input_of(const Stage& stage, u64 rank, u64 ranks) {
  const Range rows = rows_of(stage, rank, ranks);
  if (!stage.shared_input) return rows.times(stage.row_bytes);
  return {0, rows.empty() ? 0 : stage.row_bytes};
}

std::vector<Stage> answer_stages(const Profile& profile) {
  std::vector<Stage> stages = profile.stages;
  stages.push_back({.rows = 1, .row_bytes = profile.reply_bytes});
  return stages;
}

std::vector<Stage> setup_stages(const Profile& profile) {
  std::vector<Stage> stages = profile.setup_stages;
  if (profile.hint_bytes > 0) stages.push_back({.rows = 1, .row_bytes = profile.hint_bytes});
  return stages;
}

}  // namespace octopir
