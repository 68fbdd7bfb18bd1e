// A matrix of d x d residues, and the two ways in which it stands for a linear map of a polynomial:
//
//   by columns        s -> the sum over c of x^c <h_c, s>     row c is the spectrum of h_c
//   by automorphisms  s -> the sum over g of a_g s(x^g)       row g / 2 is the spectrum of a_g
//
// From the first to the second is the paper's Transform and aggregation, for d ciphertexts at once.
// It takes d transforms here, and not d^3 products.
#pragma once

#include "schemes/lwe/ring.hpp"

namespace octopir::inspire {

class Square {
 public:
  /// Of zeros.
  explicit Square(const lwe::Ring& ring);

  lwe::Words row(u64 i) { return lwe::Words(words_).subspan(i * pitch_, ring_.dimension()); }

  /// The row for any odd power, which counts modulo 2d.
  lwe::Words row_for(u64 power) { return row(power / 2 % ring_.dimension()); }

  /// From the form by columns to that by automorphisms.
  void aggregate();

  /// From the form by automorphisms to plain coefficients: row i becomes the image of x^i.
  void tabulate();

 private:
  void transpose();

  /// Calls `body(i, row i, a copy of row i)` for each row, on all threads.
  template <class Body>
  void each_row(Body body);

  /// Where a_g's value at `point` belongs among the points of the h_c, for g = 2 index + 1.
  u64 partner(u64 point, u64 index) const {
    return ring_.point(lwe::kConjugate * (2 * index + 1) * ring_.exponent(point));
  }

  const lwe::Ring& ring_;
  u64 pitch_;
  std::vector<u32> words_;
};

}  // namespace octopir::inspire
