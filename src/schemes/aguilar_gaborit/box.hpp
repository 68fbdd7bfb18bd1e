// The database as a box of items, with one level of recursion for each side (section 2.2.1).
#pragma once

#include <optional>
#include <vector>

#include "base/range.hpp"
#include "schemes/aguilar_gaborit/parameters.hpp"
#include "schemes/profile.hpp"

namespace octopir::aguilar_gaborit {

inline constexpr u64 kMaxDepth = 6;
inline constexpr u64 kMaxReplyBytes = 4 * kGiB;

/// Folds each group of `side` consecutive items into one, which is an item of the next level.
struct Level {
  u64 side = 0;
  u64 groups = 0;
  u64 item_bytes = 0;
  u64 first_matrix = 0;  ///< how many the query holds for the levels before

  u64 slices() const { return ceil_div(item_bytes, kSliceBytes); }
  u64 group_bytes() const { return side * item_bytes; }
  u64 folded_bytes() const { return slices() * kRowBytes; }  ///< what a group becomes
  u64 output_bytes() const { return groups * folded_bytes(); }
  Range in_query() const { return Range{first_matrix, first_matrix + side}.times(kMatrixBytes); }
};

struct Box {
  /// `sides` start with the one whose neighbours are consecutive. Blocks are grouped into the
  /// shortest items that fit the box.
  Box(Blocks shape, std::span<const u64> sides);

  u64 query_bytes() const { return levels.back().in_query().end; }
  u64 reply_bytes() const { return levels.back().output_bytes(); }

  Blocks blocks;
  u64 blocks_per_item = 0;
  std::vector<Level> levels;
};

/// The box that costs least, of those with a depth in `depths`, no side above kMaxSide and no
/// reply above kMaxReplyBytes. It is part of the message format: both halves must choose alike.
std::optional<Box> cheapest_box(Blocks blocks, Range depths);

/// One stage for each level.
std::vector<Stage> stages_of(const Box& box);

}  // namespace octopir::aguilar_gaborit
