// The parameter sets of Doröz, Sunar and Hammouri (Table 2), and the same with the moduli of Dai,
// Doröz and Sunar (Table 1).
#pragma once

#include <bit>
#include <span>

#include "base/range.hpp"

namespace octopir::ntru {

/// The bits of the prime that each level of the circuit drops.
inline constexpr u64 kCutBits = 24;

enum class Moduli { doroz, dai };

struct ParameterSet {
  u64 depth = 0;      ///< d: levels of products
  u64 order = 0;      ///< m: the ring is Z[x] modulo the m-th cyclotomic polynomial
  u64 degree = 0;     ///< n
  u64 slot_bits = 0;  ///< lambda: modulo 2, the ring is a product of fields of 2^lambda elements

  /// Their product is the first modulus, and each level drops the last one that is left. Each is 1
  /// modulo 2 x points(), so that the transform works modulo the prime itself.
  std::span<const u32> primes;

  // Bounds on log2 of a largest coefficient. Key generation enforces the first. The other two
  // follow from it with some slack, and the tests measure them.
  double key_bits = 0;       ///< of the last level's key, f^leaves
  double product_bits = 0;   ///< of the noise of one row's selector, before the last switch
  double selector_bits = 0;  ///< of the same, after it

  u64 leaves() const { return u64{1} << depth; }  ///< l: the bits of an index
  u64 slots() const { return degree / slot_bits; }
  u64 points() const { return std::bit_ceil(2 * degree); }
  u64 plaintext_bytes() const { return ceil_div(degree, 8); }
  u64 primes_at(u64 level) const { return primes.size() - level; }

  /// log2 of the modulus at `level`.
  double modulus_bits(u64 level) const;
};

/// From the smallest.
std::span<const ParameterSet> parameter_sets(Moduli moduli = Moduli::doroz);

}  // namespace octopir::ntru
