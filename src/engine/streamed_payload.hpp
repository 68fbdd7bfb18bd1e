// Part of a payload that is read again for every pass, and must be the same each time.
#pragma once

#include <atomic>
#include <functional>

#include "store/database.hpp"

namespace octopir {

/// Cuts `bytes` of the payload where the checksums do, and gives thread t the t-th run of pieces:
/// the same part that it will scan.
void for_each_span(Range bytes, const std::function<void(Range)>& visit);

/// SHA-256 is slower than a fast disk, so it checks only the first read. That read takes an XXH3
/// of every piece, under a random seed, and later reads are checked against those.
class StreamedPayload {
 public:
  /// Makes the first read, on all threads. Tiles of `tile_bytes` follow one another from the start
  /// of `bytes`. The database outlives this.
  StreamedPayload(const Database& database, Range bytes, u64 tile_bytes);

  /// Fills `out`, which starts and ends where a tile or a span does. Bytes that have changed are
  /// bad input. Threads may call this at once.
  void read(u64 offset, ByteSpan out) const;

  /// For timing the storage: it checks nothing, until a check has once failed.
  void read_plainly(u64 offset, ByteSpan out) const;

 private:
  /// Calls `visit(number, offset, piece)` for each piece of `out`.
  template <class Visit>
  void for_each_piece(u64 offset, ByteSpan out, Visit visit) const;

  const Database& database_;
  u64 begin_;
  u64 tile_bytes_;
  u64 seed_;
  std::vector<u64> checksums_;
  mutable std::atomic<bool> has_changed_ = false;
};

}  // namespace octopir
