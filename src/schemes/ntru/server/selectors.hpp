// The comparison circuit. The selector of y is the product, over the bits of an index, of
// xi_i + y_i + 1, where xi_i encrypts bit i of the wanted index: it encrypts 1 if y is wanted, and
// 0 otherwise. The product is a balanced tree, with a modulus switch after each level.
#pragma once

#include <span>
#include <vector>

#include "schemes/ntru/ring.hpp"

namespace octopir::ntru {

/// xi + y + 1, for a bit y that is the same in every slot.
Poly compared(const Ring& ring, const Poly& xi, u64 y);

/// The paper's tree, over a power of two of comparisons, up to but without its last switch.
Poly product_tree(const Ring& ring, std::vector<Poly> factors);

/// The same trees, with their subtrees shared: each selector is one product, of an entry from each
/// of two tables, which are made in the same way.
class Selectors {
 public:
  /// For the values of `bits` bits, which Plan::leaves_of shares out between `leaves`, 2 or more.
  Selectors(const Ring& ring, std::span<const Poly> leaves, u64 bits);

  Poly at(u64 value) const;

 private:
  const Ring* ring_;
  std::vector<Spectrum> lower_;
  std::vector<Spectrum> upper_;
};

}  // namespace octopir::ntru
