#include "pack/cuckoo.hpp"

#include <numeric>

namespace octopir::keyed {
namespace {

/// One attempt at a table: a random walk, in which a piece that fits neither of its blocks evicts
/// others until it does.
class Walk {
 public:
  Walk(std::span<const Piece> pieces, u64 capacity, Table table)
      : pieces_(pieces), table_(table), filling_(table.blocks), room_(table.blocks, capacity) {
    for (std::vector<u64>& block : filling_) block.reserve(pieces.size() / table.blocks + 2);
  }

  bool insert(u64 piece) {
    constexpr u64 kMostMoves = 500;
    homeless_.assign(1, {piece, table_.blocks});
    for (u64 moves = 0; !homeless_.empty(); ++moves) {
      if (moves == kMostMoves) return false;
      const Evicted next = homeless_.back();
      homeless_.pop_back();
      place(next);
    }
    return true;
  }

  Filling filling() && { return std::move(filling_); }

 private:
  struct Evicted {
    u64 piece;
    u64 from;  ///< a block, or their count for a new piece
  };

  void place(Evicted evicted) {
    const Piece& piece = pieces_[evicted.piece];
    const auto [one, other] = piece.hash.candidates(table_.blocks, table_.seed);
    u64 block = room_[one] >= room_[other] ? one : other;
    if (room_[block] < piece.bytes && block == evicted.from) block = one + other - block;
    while (room_[block] < piece.bytes) evict(block, piece.bytes - room_[block]);
    filling_[block].push_back(evicted.piece);
    room_[block] -= piece.bytes;
  }

  /// Of two random pieces, the smaller if it makes enough room: it is the easier to place again.
  void evict(u64 block, u64 lacking_bytes) {
    std::vector<u64>& held = filling_[block];
    u64* small = &held[random_below(held.size())];
    u64* large = &held[random_below(held.size())];
    if (pieces_[*small].bytes > pieces_[*large].bytes) std::swap(small, large);
    u64& victim = pieces_[*small].bytes >= lacking_bytes ? *small : *large;
    homeless_.push_back({victim, block});
    room_[block] += pieces_[victim].bytes;
    victim = held.back();
    held.pop_back();
  }

  u64 random_below(u64 bound) { return scaled(split_mix(table_.seed, ++draws_), bound); }

  std::span<const Piece> pieces_;
  Table table_;
  Filling filling_;
  std::vector<u64> room_;
  std::vector<Evicted> homeless_;
  u64 draws_ = 0;
};

}  // namespace

u64 fewest_blocks(std::span<const Piece> pieces, u64 capacity) {
  u64 bytes = 0;
  u64 shortest = capacity;
  u64 unsharing = 0;
  for (const Piece& piece : pieces) {
    bytes += piece.bytes;
    shortest = std::min(shortest, piece.bytes);
    unsharing += 2 * piece.bytes > capacity ? 1 : 0;
  }
  if (bytes <= capacity) return 1;
  // With two choices, pieces that cannot share a block fit in only half of the blocks.
  return std::max(
      {ceil_div(bytes, capacity), ceil_div(pieces.size(), capacity / shortest), 2 * unsharing});
}

Cuckoo::Cuckoo(std::span<const Piece> pieces, u64 capacity)
    : pieces_(pieces), capacity_(capacity), order_(pieces.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, std::greater{}, [&](u64 i) { return pieces[i].bytes; });
}

Table Cuckoo::find_table() const {
  // From 6% to spare, in steps of 3%. A table of few blocks thus tries several seeds at each size.
  const u64 fewest = fewest_blocks(pieces_, capacity_);
  for (u64 seed = 0;; ++seed) {
    const Table table{fewest + fewest * (seed + 2) / 32, seed};
    if (fill(table)) return table;
  }
}

std::optional<Filling> Cuckoo::fill(Table table) const {
  Walk walk(pieces_, capacity_, table);
  for (const u64 piece : order_) {
    if (!walk.insert(piece)) return std::nullopt;
  }
  return std::move(walk).filling();
}

}  // namespace octopir::keyed
