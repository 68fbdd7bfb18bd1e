// Many products of subsets of the same bases, by the method of the Four Russians: the comb of
// kernels/comb/comb.hpp for exponents of one bit.
//
// The time and the addresses depend on the bits: this is for public data.
#pragma once

#include "kernels/comb/comb.hpp"

namespace octopir::kernels {

/// A column for each base, one after another. Bit r of a byte string is bit r % 8 of byte r / 8.
struct BitColumns {
  const std::uint8_t* first = nullptr;
  std::size_t count = 0;
  std::size_t bytes = 0;  ///< of each
};

/// The multiplications for each column, with `width` columns to a table.
double subsets_cost(std::size_t column_bytes, std::size_t width);

/// The width of least cost, for elements of `element_bytes` and tables of kCombTableBytes.
std::size_t subsets_width(std::size_t column_bytes, std::size_t element_bytes);

/// Multiplies element r of `products` by each base whose column has bit r set. It runs on all
/// OpenMP threads. The width changes an element's digits, but not its value.
void multiply_subsets(const Ring& ring, const Limb* bases, const BitColumns& columns,
                      std::size_t width, Limb* products);

/// The twin: a multiplication for each bit that is set.
void subsets_reference(const Ring& ring, const Limb* bases, const BitColumns& columns,
                       Limb* products);

}  // namespace octopir::kernels
