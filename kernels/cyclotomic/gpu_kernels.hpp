// The kernels behind cuda::Cyclotomic. All pointers are to the device.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"
#include "kernels/runtime/cuda/rounding.hpp"

namespace octopir::kernels::cuda {

/// A constant, with floor(2^32 x it / prime), which replaces the division (Shoup).
struct alignas(8) Multiplier {
  std::uint32_t value;
  std::uint32_t companion;
};

struct RingPrime {
  std::uint32_t value;
  Multiplier one;
  Multiplier radix;          ///< 2^32
  Multiplier halves[2];      ///< the inverse transform's last twiddles, over the number of points
  Multiplier over_last[32];  ///< 1 / prime j, for each j after this one
};

/// The product of 1 - x^k for these k. Zeros follow the last.
struct Binomials {
  std::uint32_t degrees[4];
};

/// Polynomials modulo Phi_m, which is (1 - x^m) `above` / `below`, and each of some primes.
struct CyclotomicRing {
  std::uint32_t order;   ///< m
  std::uint32_t degree;  ///< of Phi_m, at least m / 2 and at most half the points
  Binomials above;
  Binomials below;
  std::uint32_t half_bits;  ///< a transform has 2 x 2^half_bits points
  const RingPrime* primes;
  const Multiplier* forward;  ///< [prime][node], as in kernels/residues/residues.hpp
  const Multiplier* inverse;

  constexpr std::uint32_t half() const { return 1U << half_bits; }
  constexpr std::uint32_t points() const { return 2 * half(); }
};

/// Ring elements as coefficients, or as spectra: [element][prime][length].
struct Rows {
  std::uint32_t* words = nullptr;
  std::uint64_t count = 0;
  std::uint32_t primes = 0;
  std::uint32_t length = 0;

  constexpr std::uint32_t* row(std::uint64_t element, std::uint32_t prime) const {
    return words + (element * primes + prime) * length;
  }
  constexpr Rows part(std::uint64_t first, std::uint64_t elements) const {
    return {row(first, 0), elements, primes, length};
  }
};

/// Consecutive entries of a database, and the same `width` pieces of each. A piece is a polynomial
/// whose coefficients are its bits, with zeros past the end of the entry.
struct Pieces {
  const std::uint8_t* bytes;  ///< of the first entry
  std::uint64_t pitch;
  std::uint64_t entry_bytes;
  std::uint64_t first_entry;
  std::uint64_t entries;
  std::uint64_t piece_bits;
  std::uint64_t first_piece;
  std::uint64_t width;
};

/// Of the pieces that sum_pieces takes.
inline constexpr std::uint32_t kShortPieceBits = 16;

/// Spectra of polynomials, and of pieces [entry][piece] that are no longer than a polynomial.
OCTOPIR_CU void transform(Device& device, const CyclotomicRing& ring, Rows polynomials, Rows out);
OCTOPIR_CU void transform(Device& device, const CyclotomicRing& ring, const Pieces& pieces,
                          Rows out);

/// Inverts each half of the transform, so that `out` holds remainders by x^half - c and x^half + c.
/// Its element i comes from a[v % a.count] b[v / a.count], where v is first + i, or from a[i] if
/// `b` is empty. Then `out` may be `a`.
OCTOPIR_CU void invert_halves(Device& device, const CyclotomicRing& ring, Rows a, Rows b,
                              std::uint64_t first, Rows out);

/// The remainders by Phi_m of what invert_halves made, or of up to 2m coefficients.
OCTOPIR_CU void reduce_halves(Device& device, const CyclotomicRing& ring, Rows halves, Rows out);
OCTOPIR_CU void reduce_coefficients(Device& device, const CyclotomicRing& ring, Rows wide,
                                    Rows out);

/// ResidueKernels::divide_evenly by the last prime, which `out` lacks.
OCTOPIR_CU void switch_modulus(Device& device, const CyclotomicRing& ring, Rows polynomials,
                               Rows out);

/// On spectra. Terms are [t][width], from t = first, and fall into groups of factors.count. Each
/// adds itself times factors[t % factors.count] to sums[its group, from the first term's][width].
OCTOPIR_CU void add_products(Device& device, const CyclotomicRing& ring, Rows terms,
                             std::uint64_t first, std::uint64_t width, Rows factors, Rows sums);

/// The same on coefficients, with short pieces as the terms, and on the tensor cores. The sums are
/// written, not added to, and are kShortPieceBits longer than the factors, of which there are at
/// most 2^16.
OCTOPIR_CU void sum_pieces(Device& device, const CyclotomicRing& ring, const Pieces& pieces,
                           Rows factors, std::uint32_t* scratch, Rows sums);

/// Of that scratch, which is aligned to 16.
constexpr std::uint64_t piece_scratch_words(std::uint64_t factors, std::uint64_t sums) {
  return ceil_div(sums, 16) * ceil_div(factors, 2) * 4 * kWarp;
}

/// Each word as 64 bits.
OCTOPIR_CU void widen(Device& device, Rows rows, std::uint64_t* out);

}  // namespace octopir::kernels::cuda
