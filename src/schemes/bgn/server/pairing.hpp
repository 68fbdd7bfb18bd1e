// The Tate pairing of order N on the curve, with the distortion map (x, y) -> (-x, iy), by Miller's
// loop. Its values are in the torus, where vertical lines are 1 and drop out. Raised to
// (p^2 - 1) / N they are those of the reduced pairing.
#pragma once

#include "schemes/bgn/curve.hpp"

namespace octopir::bgn {

/// Pairs any points with fixed `columns`. All of them are public.
class Pairing {
 public:
  /// `field` must outlive it. `order` is odd, and divides p + 1.
  Pairing(const Field& field, const Integer& order, std::span<const Point> columns);

  /// e(rows[i], columns[j]), row by row, as elements of a ComplexRing. On all threads, in three
  /// elements of the field for each step of each row's loop. The order of each row must divide the
  /// pairing's; one so small that the loop meets the point at infinity is refused as bad input.
  std::vector<Limb> operator()(std::span<const Point> rows) const;

 private:
  /// What one step does to the multiple of the row's point.
  enum class Step : u8 { twice, plus, minus };

  u64 row_words() const { return steps_.size() * 3 * field_.ring().words; }
  void draw_lines(std::span<const Point> rows, Limb* lines) const;
  void evaluate(const Limb* lines, Range columns, Limb* values) const;

  const Field& field_;
  std::vector<Step> steps_;
  Integers us_;  ///< x / y, for each column
  Integers vs_;  ///< 1 / y
};

}  // namespace octopir::bgn
