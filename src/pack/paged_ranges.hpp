// Cutting entries into ranges, and dealing those of a range to its pages. Packing and updating
// share it, and all results follow from the arguments alone.
#pragma once

#include "layout/paged.hpp"

namespace octopir::paged {

/// An entry, as far as placing it goes.
struct [[gnu::packed]] Piece {
  u64 hash = 0;
  u32 bytes = 0;
};

struct RangeStart {
  u64 word = 0;    ///< as the directory has it
  u64 entry = 0;   ///< the number of its first
  u64 offset = 0;  ///< of that, among the entries' bytes

  void pass(Piece piece) {
    ++entry;
    offset += piece.bytes;
  }
};

/// Takes pieces by rising hash. What one range lacks of `aim_bytes`, or has too much, the next
/// makes up for, even by being empty. None of several pieces has over `most_bytes`, unless their
/// hashes differ only in the byte that the directory has no room for.
class Cutter {
 public:
  Cutter(u64 aim_bytes, u64 most_bytes)
      : aim_(std::min(aim_bytes, most_bytes)), most_(most_bytes), goal_(aim_) {}

  /// How many ranges start at this piece. It belongs to the last of them, if any does.
  u64 ranges_before(Piece piece) {
    const bool may_cut = std::exchange(last_, start_of(piece.hash)) != start_of(piece.hash);
    u64 ranges = 0;
    if (held_ > 0 && may_cut && (held_ + piece.bytes > most_ || held_ + piece.bytes / 2 > goal_)) {
      ranges = held_ < goal_ ? 1 : (held_ - goal_) / aim_ + 1;
      goal_ = std::min(goal_ + ranges * aim_ - std::exchange(held_, 0), most_ + aim_);
    }
    held_ += piece.bytes;
    return ranges;
  }

 private:
  u64 aim_;
  u64 most_;
  u64 goal_;  ///< for the open range
  u64 held_ = 0;
  u64 last_ = 0;
};

/// The first of `seeds` under which no page of a range overflows.
std::optional<u64> find_seed(std::span<const Piece> pieces, u64 pages, u64 page_bytes, u64 seeds);

/// The blocks of a range as a file has them. `entries` are those of the pieces, end to end.
void deal_entries(std::span<const Piece> pieces, ByteView entries, u64 seed, u64 block_bytes,
                  ByteSpan zeroed_blocks);

}  // namespace octopir::paged
