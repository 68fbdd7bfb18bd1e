// Modular arithmetic on the lanes of one vector, written once for every instruction set.
//
// An instruction set is a type `Isa` with
//   Vec                    kLanes words, in the compiler's vector extension
//   high_product(a, b)     the upper words of the lanes' products
//   repeat<k>(words)       k words, over and over, across the lanes
// It is declared in an anonymous namespace, which keeps all that is made from it out of the
// linker's sight, and so out of the code for other processors.
#pragma once

#include <cstring>

#include "kernels/residues/residues.hpp"

namespace octopir::kernels::lanes {

using Word = ResidueKernels::Word;
using Count = ResidueKernels::Count;

template <class Isa>
struct Lanes : Isa {
  using typename Isa::Vec;
  static constexpr Count kLanes = sizeof(Vec) / sizeof(Word);

  struct Factors {
    Vec value;
    Vec companion;
  };

  static Vec splat(Word word) { return Vec{} + word; }
  static Factors splat(Factor f) { return {splat(f.value), splat(f.companion)}; }

  static Vec load(const Word* from, Count count = kLanes) {
    Vec v{};
    std::memcpy(&v, from, count * sizeof(Word));
    return v;
  }

  static void store(Word* to, Vec v, Count count = kLanes) {
    std::memcpy(to, &v, count * sizeof(Word));
  }
};

/// For a prime p below 2^30: Shoup's products, in Harvey's lazy butterflies.
template <class Isa>
struct Narrow : Lanes<Isa> {
  using typename Isa::Vec;
  using typename Lanes<Isa>::Factors;
  using Lanes<Isa>::splat;

  explicit Narrow(const Modulus& m)
      : p(splat(m.prime)), two_p(p + p), reciprocal(splat(m.reciprocal)), shift(m.bits - 2) {}

  /// From below 2 x bound to below bound: a difference that wraps is the larger of the two.
  static Vec shrink(Vec x, Vec bound) {
    const Vec less = x - bound;
    return less < x ? less : x;
  }

  /// From below 4p.
  Vec settle(Vec x) const { return shrink(shrink(x, two_p), p); }

  Vec sum(Vec a, Vec b) const { return shrink(a + b, p); }
  Vec difference(Vec a, Vec b) const { return shrink(a - b + p, p); }

  /// Below 2p, for any word x.
  Vec lazy_times(Vec x, const Factors& f) const {
    return x * f.value - Isa::high_product(x, f.companion) * p;
  }
  Vec times(Vec x, const Factors& f) const { return shrink(lazy_times(x, f), p); }

  /// Barrett's quotient, from the product's top 32 bits, falls short by less than 2.5.
  Vec product(Vec a, Vec b) const {
    const Vec low = a * b;
    const Vec top = Isa::high_product(a, b) << (32 - shift) | low >> shift;
    return settle(low - Isa::high_product(top, reciprocal) * p);
  }

  /// (x + wy, x - wy), below 4p before and after.
  void forward(Vec& x, Vec& y, const Factors& w) const {
    const Vec low = shrink(x, two_p);
    const Vec high = lazy_times(y, w);
    x = low + high;
    y = low + two_p - high;
  }

  /// (x + y, w (x - y)), below 2p before and after.
  void inverse(Vec& x, Vec& y, const Factors& w) const {
    const Vec apart = x + two_p - y;
    x = shrink(x + y, two_p);
    y = lazy_times(apart, w);
  }

  Vec p;
  Vec two_p;
  Vec reciprocal;
  Word shift;
};

/// For a prime of 31 or 32 bits: Montgomery's products, and every value below p.
template <class Isa>
struct Wide : Lanes<Isa> {
  using typename Isa::Vec;
  using typename Lanes<Isa>::Factors;
  using Lanes<Isa>::splat;

  explicit Wide(const Modulus& m)
      : p(splat(m.prime)), reciprocal(splat(m.reciprocal)), radix(splat(m.radix)) {}

  Vec settle(Vec x) const { return x; }
  Vec difference(Vec a, Vec b) const { return a - b + (a < b ? p : Vec{}); }
  Vec sum(Vec a, Vec b) const { return difference(a, p - b); }

  /// x f.value / 2^32: the two products agree in their lower words.
  Vec times(Vec x, const Factors& f) const {
    return difference(Isa::high_product(x, f.value), Isa::high_product(x * f.companion, p));
  }

  Vec product(Vec a, Vec b) const { return times(times(a, {b, b * reciprocal}), radix); }

  void forward(Vec& x, Vec& y, const Factors& w) const {
    const Vec high = times(y, w);
    y = difference(x, high);
    x = sum(x, high);
  }

  void inverse(Vec& x, Vec& y, const Factors& w) const {
    const Vec apart = difference(x, y);
    x = sum(x, y);
    y = times(apart, w);
  }

  Vec p;
  Vec reciprocal;
  Factors radix;
};

/// Calls `work` with the arithmetic that suits the prime.
template <class Isa, class Work>
auto with_field(const Modulus& m, Work work) {
  return m.wide ? work(Wide<Isa>(m)) : work(Narrow<Isa>(m));
}

}  // namespace octopir::kernels::lanes
