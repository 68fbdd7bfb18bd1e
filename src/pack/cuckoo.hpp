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

/// The numbers of the pieces in each block.
using Filling = std::vector<std::vector<u64>>;

/// The fewest blocks that are worth an attempt, if pieces may fill `capacity` bytes of each.
u64 fewest_blocks(std::span<const Piece> pieces, u64 capacity);

/// All of its results depend on the pieces and the capacity alone.
class Cuckoo {
 public:
  /// No piece exceeds `capacity`, the bytes of a block that they may fill. No two have one hash.
  Cuckoo(std::span<const Piece> pieces, u64 capacity);

  /// A table that fill() succeeds with. It starts nearly full, and each attempt that fails is
  /// followed by one with a new seed and more room, so there always is one.
  Table find_table() const;

  /// Puts each piece in one of its two blocks, or gives up.
  std::optional<Filling> fill(Table table) const;

 private:
  std::span<const Piece> pieces_;
  u64 capacity_;
  std::vector<u64> order_;  ///< the largest piece first, so that small ones fill the gaps
};

}  // namespace octopir::keyed
