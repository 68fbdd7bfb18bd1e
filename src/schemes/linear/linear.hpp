// What chor, goldberg and dpf share. Each sees the database as a matrix, and a server's reply is
// the sum of its rows, each multiplied by a factor from the query.
#pragma once

#include "kernels/scan/scan.hpp"
#include "schemes/pick.hpp"
#include "schemes/scheme.hpp"

namespace octopir::linear {

/// The database as rows of whole blocks.
struct Matrix {
  u64 block_bytes = 0;
  u64 blocks_per_row = 0;
  u64 rows = 0;
  kernels::Field field;  ///< of the factors

  Matrix(Blocks blocks, u64 row_blocks, kernels::Field factors)
      : block_bytes(blocks.bytes),
        blocks_per_row(row_blocks),
        rows(ceil_div(blocks.count, row_blocks)),
        field(factors) {}

  u64 row_bytes() const { return blocks_per_row * block_bytes; }
  u64 row_of(u64 block) const { return block / blocks_per_row; }

  /// Cuts `block` out of its row, reading all of the row alike, and carries the row with it.
  Decoded open(Bytes row, u64 block) const;
};

/// The blocks in a row that make a query of `factor_bits` a row, plus a reply of one row, shortest.
/// It is a power of two, which keeps rows of short blocks aligned for the scan.
u64 balanced_row_blocks(Blocks blocks, u64 factor_bits);

/// The blocks in a row that a server's terms state, and without any, `tuned`. Every choice hides
/// the question equally well, so a release may tune it anew and its older clients will follow.
u64 stated_row_blocks(Blocks blocks, const Settings& settings, u64 tuned);

void xor_into(ByteSpan sum, ByteView term);

/// The wanted block, from replies whose sum is its row.
Decoded decode_sum(const Matrix& matrix, Wanted wanted, Replies replies);

/// A profile with the matrix, the reply's size, the one stage and the cost of the scan.
Profile profile_of(const Matrix& matrix, u64 servers, Figures options);

}  // namespace octopir::linear
