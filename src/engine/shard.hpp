// One rank's rows of the database: held in memory if they fit, and otherwise streamed.
#pragma once

#include <functional>

#include "base/pages.hpp"
#include "schemes/server.hpp"
#include "store/database.hpp"

namespace octopir {

/// Cuts `bytes` of the payload where the checksums do, and gives thread t the t-th run of pieces:
/// the same part that it will scan.
void for_each_span(Range bytes, const std::function<void(Range)>& visit);

/// Hashing is slower than a fast disk, so a streamed shard is checked once and not on each pass.
void check_payload(const Database& database, Range bytes);

class Shard {
 public:
  /// Reads the rows and checks them, on all threads. Takes at most `memory_bytes`, or two rows if
  /// that is more. The database outlives the shard.
  Shard(const Database& database, Range rows, u64 row_bytes, u64 memory_bytes);

  Range rows() const { return rows_; }
  bool streams() const { return tile_rows_ < rows_.size(); }

  /// Shows all the rows to `visit`, in order. When streaming, another thread reads the next tile
  /// during each visit.
  void for_each_tile(const std::function<void(const Tile&)>& visit) const;

  /// Reads the rows and does nothing with them, which bounds the speed of a scan.
  void read_plainly() const;

 private:
  u64 tiles() const { return ceil_div(rows_.size(), tile_rows_); }

  /// Tile `t` from the database, into the half of the memory that the tile before did not use.
  Tile read_tile(u64 t) const;

  void load() const;

  const Database& database_;
  Range rows_;
  u64 row_bytes_;
  u64 tile_rows_;
  Pages memory_;
};

}  // namespace octopir
