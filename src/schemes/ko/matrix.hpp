// The database as a matrix of bits.
#pragma once

#include "schemes/profile.hpp"

namespace octopir::ko {

/// A column is some consecutive blocks. The query has a residue for each column, and the reply has
/// one for each bit of a column.
struct Matrix {
  u64 modulus_bytes = 0;
  u64 block_bytes = 0;
  u64 column_blocks = 0;
  u64 columns = 0;

  u64 column_bytes() const { return column_blocks * block_bytes; }
  u64 rows() const { return 8 * column_bytes(); }
};

}  // namespace octopir::ko
