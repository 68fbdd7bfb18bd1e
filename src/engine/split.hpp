// Which rank has which part of each stage.
#pragma once

#include "schemes/server.hpp"

namespace octopir {

/// Ranks of one server, in the order in which a tree joins them.
using Members = std::vector<u64>;

/// The first stage as bands of rows, each cut into the same bands of columns. The ranks go along
/// the first band of rows, then the second, so those that need the same selectors are neighbours.
struct Split {
  u64 row_bands = 1;
  u64 column_bands = 1;

  u64 ranks() const { return row_bands * column_bands; }

  Share share_of(const Stage& first, u64 rank) const;

  /// Of the stage's `output_bytes`, those to which this rank's columns add.
  Range output_of(const Stage& first, u64 output_bytes, u64 rank) const;

  Members same_rows(u64 rank) const;

  /// Each band starts at another of its ranks, so that the roots of their trees share no node.
  Members same_columns(u64 rank) const;
};

/// The split with the least traffic, among those whose largest share is about as small as by rows
/// alone. A shard streams only in whole rows, so the columns stay whole unless the shares fit in
/// `memory_bytes`.
Split best_split(const Profile& profile, u64 ranks, u64 memory_bytes = ~u64{0});

/// The rows of a later stage that fall to a rank.
inline Range rows_of(const Stage& stage, u64 rank, u64 ranks) {
  return Range{0, stage.rows}.part(rank, ranks);
}

/// The bytes of a later stage's input that a rank needs.
Range input_of(const Stage& stage, u64 rank, u64 ranks);

/// An answer's stages, and then the reply as a stage of one row, which is the leader's.
std::vector<Stage> answer_stages(const Profile& profile);

/// The same for the set-up and its hint. One that leaves its result on the ranks has no such row.
std::vector<Stage> setup_stages(const Profile& profile);

}  // namespace octopir
