// One rank's rows of the database: held in memory if they fit, and otherwise streamed.
#pragma once

#include <functional>

#include "base/pages.hpp"
#include "engine/streamed_payload.hpp"
#include "schemes/server.hpp"

namespace octopir {

class Shard {
 public:
  /// Reads the rows and checks them, on all threads. Takes at most `memory_bytes`, or two rows if
  /// that is more. The database outlives the shard.
  Shard(const Database& database, Range rows, u64 row_bytes, u64 memory_bytes);

  /// One that stays in memory, and that the caller fills.
  Shard(Range rows, u64 row_bytes);
  ByteSpan room() { return memory_.bytes(); }

  /// The memory that such a shard takes.
  static u64 held_bytes(u64 rows, u64 row_bytes, u64 memory_bytes);

  Range rows() const { return rows_; }
  bool streams() const { return stream_.has_value(); }

  /// Shows all the rows to `visit`, in order. When streaming, another thread reads and checks the
  /// next ones during each visit.
  void for_each_tile(const std::function<void(const Tile&)>& visit) const;

  /// Reads the rows and does nothing with them, which bounds the speed of a scan.
  void read_plainly() const;

 private:
  class Handover;

  /// The reading thread's part of for_each_tile.
  void read_ahead(Handover& handover) const;

  /// The rows of the tile that starts at `first`.
  Range tile_from(u64 first) const { return rows_.overlap({first, first + tile_rows_}); }

  /// The start of one of the memory's two halves, which the reads use in turn.
  ByteSpan room_for(u64 rows, u64 turn) const;

  Range rows_;
  u64 row_bytes_;
  u64 tile_rows_;
  u64 half_rows_;  ///< whole tiles
  Pages memory_;
  std::optional<StreamedPayload> stream_;
};

}  // namespace octopir
