#include "pack/cuckoo.hpp"

#include <algorithm>
#include <new>
#include <numeric>

namespace octopir::keyed {
namespace {

/// One attempt at a table: a random walk, in which a piece that fits neither of its blocks evicts
/// others until it does.
class Walk {
 public:
  Walk(std::span<const Piece> pieces, u64 capacity, Table table)
      : pieces_(pieces), table_(table), held_(table.blocks), room_(table.blocks, capacity) {
    if (std::max<u64>(pieces.size(), table.blocks) >> 32 != 0) throw std::bad_alloc();
    for (std::vector<Held>& block : held_) block.reserve(pieces.size() / table.blocks + 2);
  }

  bool insert_all(std::span<const u64> order) {
    return std::ranges::all_of(order, [&](u64 piece) { return insert(piece); });
  }

  std::vector<PlacedPiece> places() const {
    std::vector<PlacedPiece> all;
    all.reserve(pieces_.size());
    for (u32 block = 0; block < held_.size(); ++block) {
      for (const Held& piece : held_[block]) all.push_back({block, piece.number});
    }
    return all;
  }

 private:
  /// A piece with all that moving it takes, as the walk's time goes into misses of the cache.
  struct Held {
    u32 number;
    u32 bytes;
    u32 one;
    u32 other;
  };

  struct Evicted {
    Held piece;
    u64 from;
  };

  bool insert(u64 piece) {
    constexpr u64 kMostMoves = 500;
    const auto [one, other] = pieces_[piece].hash.candidates(table_.blocks, table_.seed);
    const auto narrow = [](u64 number) { return static_cast<u32>(number); };
    place({narrow(piece), narrow(pieces_[piece].bytes), narrow(one), narrow(other)}, table_.blocks);
    for (u64 moves = 1; !homeless_.empty(); ++moves) {
      if (moves == kMostMoves) return false;
      const Evicted next = homeless_.back();
      homeless_.pop_back();
      place(next.piece, next.from);
    }
    return true;
  }

  /// `from` is a block, or their count for a new piece.
  void place(Held piece, u64 from) {
    u64 block = room_[piece.one] >= room_[piece.other] ? piece.one : piece.other;
    if (room_[block] < piece.bytes && block == from) block = u64{piece.one} + piece.other - block;
    while (room_[block] < piece.bytes) evict(block, piece.bytes - room_[block]);
    held_[block].push_back(piece);
    room_[block] -= piece.bytes;
  }

  /// Of two random pieces, the smaller if it makes enough room: it is the easier to place again.
  void evict(u64 block, u64 lacking_bytes) {
    std::vector<Held>& held = held_[block];
    Held* small = &held[random_below(held.size())];
    Held* large = &held[random_below(held.size())];
    if (small->bytes > large->bytes) std::swap(small, large);
    Held& victim = small->bytes >= lacking_bytes ? *small : *large;
    homeless_.push_back({victim, block});
    room_[block] += victim.bytes;
    victim = held.back();
    held.pop_back();
  }

  u64 random_below(u64 bound) { return scaled(split_mix(table_.seed, ++draws_), bound); }

  std::span<const Piece> pieces_;
  Table table_;
  std::vector<std::vector<Held>> held_;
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

FilledTable fill_table(std::span<const Piece> pieces, u64 capacity) {
  // The largest piece first, so that small ones fill the gaps.
  std::vector<u64> order(pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](u64 i) { return pieces[i].bytes; });

  // From 6% to spare, in steps of 3%. A table of few blocks thus tries several seeds at each size.
  const u64 fewest = fewest_blocks(pieces, capacity);
  for (u64 seed = 0;; ++seed) {
    const Table table{fewest + fewest * (seed + 2) / 32, seed};
    Walk walk(pieces, capacity, table);
    if (walk.insert_all(order)) return {table, walk.places()};
  }
}

}  // namespace octopir::keyed
