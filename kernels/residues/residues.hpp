// Arithmetic on arrays of residues modulo one odd prime below 2^32.
//
// Residues are below the prime, on the way in and on the way out. No array needs any alignment.
// Apart from `subset_sums`, no branch or address depends on a residue.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/runtime/isa.hpp"

namespace octopir::kernels {

/// A constant multiplier, with the word that replaces the division. Modulus::factor makes it.
struct Factor {
  std::uint32_t value = 0;
  std::uint32_t companion = 0;
};

struct Modulus {
  /// `odd_prime` is at least 5.
  explicit Modulus(std::uint32_t odd_prime);

  std::uint32_t product(std::uint32_t a, std::uint32_t b) const;
  std::uint32_t power(std::uint32_t base, std::uint32_t exponent) const;
  std::uint32_t inverse(std::uint32_t a) const;
  Factor factor(std::uint32_t a) const;

  std::uint32_t prime;
  std::uint32_t bits;

  /// Below 2^30, a word holds 4 x prime, so most reductions can wait. A wide prime has no such
  /// room, and takes slower, Montgomery arithmetic.
  bool wide;
  std::uint32_t reciprocal = 0;  ///< 2^(bits + 30) / prime; if wide, 1 / prime modulo 2^32
  Factor radix;                  ///< 2^32
};

/// The twiddle factors of a transform, by node of the butterfly tree: the root is 1, and the
/// children of k are 2k and 2k + 1.
struct Twiddles {
  const std::uint32_t* values = nullptr;
  const std::uint32_t* companions = nullptr;
};

struct ResidueKernels {
  using Word = std::uint32_t;
  using Count = std::uint64_t;

  /// `out` may be an operand, or start before one that it overlaps.
  using Pointwise = void (*)(const Modulus&, Word* out, const Word* a, const Word* b, Count count);

  std::string_view name;
  Feature needs = Feature::none;

  Pointwise add = nullptr;           ///< out = a + b
  Pointwise subtract = nullptr;      ///< out = a - b
  Pointwise multiply = nullptr;      ///< out = a b
  Pointwise multiply_add = nullptr;  ///< out += a b

  /// out = a x `by`
  void (*scale)(const Modulus&, Word* out, const Word* a, Word by, Count count) = nullptr;

  /// Modulus switching (Dai, Doröz and Sunar, Algorithm 1): a = (a - r) / `divisor`, where r is the
  /// even one of `dropped` and `dropped - divisor`. `dropped` holds the same numbers as `a`, modulo
  /// `divisor`, which is odd and below the prime.
  void (*divide_evenly)(const Modulus&, Word* a, const Word* dropped, Word divisor,
                        Count count) = nullptr;

  /// For each s < `subsets`, adds to the `count` words at `sums + s * count` each terms[i] whose
  /// bit i is set in masks[s]. There are at most 64 terms, and no mask has a bit beyond them.
  void (*subset_sums)(const Modulus&, Word* sums, const std::uint64_t* masks, Count subsets,
                      const Word* const* terms, Count term_count, Count count) = nullptr;

  // The transform's steps, for Ntt, which states what they compute.
  void (*forward)(const Modulus&, Twiddles, Word* a, Count size, Count node) = nullptr;
  void (*inverse)(const Modulus&, Twiddles, Factor scale, Word* a, Count size) = nullptr;

  /// About `count` butterflies that never leave the registers: the bound of a transform.
  Word (*spin)(const Modulus&, Count count) = nullptr;
};

/// From the fastest to the portable one.
std::span<const ResidueKernels> residue_variants();

inline const ResidueKernels& residue_kernels() { return best_of(residue_variants()); }

/// The plain twins of `add` to `subset_sums`.
const ResidueKernels& residue_reference();

}  // namespace octopir::kernels
