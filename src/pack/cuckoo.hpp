// Cuckoo hashing of entries of any size into blocks of one size, for one table at a time.
#pragma once

#include "layout/keyed.hpp"

namespace octopir::keyed {

/// An entry, as far as placing it goes.
struct Piece {
  Hash hash;
  u64 bytes = 0;
};

struct Table {
  u64 blocks = 0;
  u64 seed = 0;
};

struct PlacedPiece {
  u32 block = 0;
  u32 piece = 0;
};

struct FilledTable {
  Table table;
  std::vector<PlacedPiece> places;  ///< by rising block
};

/// The fewest blocks that are worth an attempt, if pieces may fill `capacity` bytes of each.
u64 fewest_blocks(std::span<const Piece> pieces, u64 capacity);

/// Puts each piece in one of its two blocks, as the arguments alone determine. No piece exceeds
/// `capacity`, and no two have one hash. The table starts nearly full, and each attempt that fails
/// is followed by one with a new seed and more room, so there always is one.
FilledTable fill_table(std::span<const Piece> pieces, u64 capacity);

}  // namespace octopir::keyed
