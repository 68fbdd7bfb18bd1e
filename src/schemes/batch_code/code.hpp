// A cuckoo batch code (Angel, Chen, Laine and Setty, 2018) for chor, dpf and goldberg, laid over
// the database as it is. docs/batches.md has the construction and the bytes.
//
// The database is cut into cells, and these into stripes of `width`. There are three tables of
// `width` buckets, and each table deals every stripe out to its buckets in a random order. A bucket
// is thus a small database with a cell from each stripe. The client gives each cell that it wants
// one of its three buckets, and sends every bucket an ordinary query.
#pragma once

#include "base/keystream.hpp"
#include "schemes/linear/linear.hpp"

namespace octopir::batch_code {

inline constexpr const char* kName = "batch-code";
inline constexpr u64 kTables = 3;

/// It starts a query, and decides the orders.
using Seed = Keystream::Key;

struct Code {
  std::string scheme;    ///< of each bucket's query
  linear::Matrix cells;  ///< as its rows
  u64 cells_per_row;     ///< of the scheme's own matrix; if several, they are multiples of 16 bytes
  u64 width;

  u64 buckets() const { return kTables * width; }
  u64 stripes() const { return ceil_div(cells.rows, width); }
  u64 cell_bytes() const { return cells.row_bytes(); }
  u64 bucket_query_bytes() const;

  /// For each bucket, which of the stripe's cells it holds. The last stripe ends in cells of zeros.
  Bytes deal(const Seed& seed, u64 stripe) const;
};

}  // namespace octopir::batch_code
