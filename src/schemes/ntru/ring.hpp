// Z_q[x] modulo the cyclotomic polynomial Phi_m, with q a product of word-sized primes.
//
// As in Dai, Doröz and Sunar, elements stay in CRT form throughout. A product is a padded transform
// for each prime, then a remainder by Phi_m, which here takes only additions.
#pragma once

#include <span>
#include <vector>

#include "kernels/ntt/ntt.hpp"
#include "schemes/ntru/parameters.hpp"
#include "schemes/ntru/residues.hpp"

namespace octopir::ntru {

class Ring {
 public:
  /// Made on first use, and kept.
  static const Ring& of(const ParameterSet& set);

  explicit Ring(const ParameterSet& set);

  const ParameterSet& set() const { return set_; }
  const kernels::Ntt& ntt(u64 prime) const { return ntts_[prime]; }
  const kernels::Modulus& modulus(u64 prime) const { return ntts_[prime].modulus(); }

  // Whole elements. A result has the primes of the first operand; the second may have more.

  Poly copy(const Poly& a) const;
  Spectrum transform(const Poly& a) const;
  Poly product(const Spectrum& a, const Spectrum& b) const;
  Poly product(const Poly& a, const Poly& b) const;
  void add(Poly& to, const Poly& a) const;

  /// Adds a plaintext: n bits, the constant term first.
  void add_plaintext(Poly& to, ByteView bits) const;

  /// Divides by the last prime, and rounds so that each coefficient keeps its parity.
  Poly switched(Poly a) const;

  // One prime's residues.

  /// The remainder by Phi_m of `length` coefficients, from n to 2m of them, which it overwrites.
  void reduce(u64 prime, u32* wide, u64 length, u32* out) const;

  /// The ring element with this spectrum, which it overwrites.
  void interpolate(u64 prime, u32* spectrum, u32* out) const;

  /// Phi_m is (1 - x^m) times 1 - x^k for each k of `above`, over the same for each k of `below`.
  struct Binomials {
    std::vector<u64> above;
    std::vector<u64> below;
  };
  static Binomials binomials_of(u64 order);

 private:
  ParameterSet set_;
  Binomials binomials_;
  std::vector<kernels::Ntt> ntts_;
};

/// One word, 0 or 1, for each bit of `bits`. No branch or address depends on them.
void spread_bits(ByteView bits, u32* words);

}  // namespace octopir::ntru
