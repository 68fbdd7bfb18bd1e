// The database as a cube of digits D_ijk.
#pragma once

#include "schemes/bigint/items.hpp"
#include "schemes/profile.hpp"

namespace octopir::bgn {

/// Of a digit, whose logarithm the client has to find.
inline constexpr u64 kDigitBytes = 2;

/// Of the cofactor c, by which the field's prime p = cN - 1 is longer than N.
inline constexpr u64 kCofactorBytes = 2;

/// Cell (i, j) is some consecutive items, and k runs over their chunks. The query is N, c, a point
/// X_i for each row and a point Y_j for each column. The reply is the product of
/// e(X_i, Y_j)^D_ijk for each k, and last the same product for digits of 1.
struct Cube {
  u64 modulus_bytes;
  bigint::Items items;
  u64 rows;
  u64 columns;
  u64 cell_items;

  u64 cell_bytes() const { return cell_items * items.bytes; }
  u64 cell_digits() const { return cell_items * items.chunks; }

  u64 element_bytes() const { return modulus_bytes + kCofactorBytes; }  ///< of F_p
  u64 key_bytes() const { return modulus_bytes + kCofactorBytes; }
  u64 query_bytes() const { return (rows + columns) * element_bytes(); }
  u64 reply_bytes() const { return (cell_digits() + 1) * element_bytes(); }
};

}  // namespace octopir::bgn
