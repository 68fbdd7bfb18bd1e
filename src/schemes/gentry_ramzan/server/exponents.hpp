// The database as exponents. With M the product of all the places' prime powers, the chunks d_i of
// a group make
//
//   e = sum of d_i M / pi_i,
//
// which modulo pi_i is d_i times a unit that the client knows. The Chinese remainder theorem would
// divide each d_i by that unit; leaving that to the client saves the server every division.
#pragma once

#include "schemes/gentry_ramzan/grouping.hpp"

namespace octopir::gentry_ramzan {

/// A tree of the products of the prime powers. It works on all threads.
class ExponentTree {
 public:
  explicit ExponentTree(const Grouping& grouping);

  u64 rung_bytes() const { return rung_bytes_; }
  u64 exponent_bytes() const { return grouping_.rungs * rung_bytes_; }

  /// `some` of the exponents of whole `groups`, which are numbered group by group.
  Bytes exponents(ByteView groups, Range some) const;

 private:
  Grouping grouping_;
  u64 rung_bytes_ = 0;
  std::vector<std::vector<Integer>> levels_;  ///< from the leaves to the root's children
};

}  // namespace octopir::gentry_ramzan
