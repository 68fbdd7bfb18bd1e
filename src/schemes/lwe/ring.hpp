// The ring Z_Q[x] / (x^d + 1) that simplepir and inspire encrypt in.
//
// Messages hold residues scaled from Q to 2^32, as "words". A server then computes in wrapping
// 32-bit arithmetic, at the price of a rounding error of half a unit on each word.
#pragma once

#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "kernels/ntt/ntt.hpp"

namespace octopir::lwe {

/// 2^32 - 3 x 2^12 + 1, a prime with transforms of up to 2048 points.
inline constexpr u32 kQ = 4294955009;
inline constexpr u64 kSecureDimension = 2048;

using Words = std::span<u32>;
using WordView = std::span<const u32>;

/// Views of a buffer from the heap, or of a part of one that starts at a multiple of 4.
inline Words words_of(ByteSpan bytes) {
  return {reinterpret_cast<u32*>(bytes.data()), bytes.size() / 4};
}
inline WordView words_in(ByteView bytes) {
  return {reinterpret_cast<const u32*>(bytes.data()), bytes.size() / 4};
}

/// The nearest multiple of Q / 2^bits, counted modulo 2^bits.
constexpr u32 scaled(u32 residue, u64 bits = 32) {
  return static_cast<u32>(((u64{residue} << bits) + kQ / 2) / kQ & ((u64{1} << bits) - 1));
}

/// The way back, for a `value` below 2^bits.
constexpr u32 unscaled(u32 value, u64 bits = 32) {
  return static_cast<u32>((u64{value} * kQ + (u64{1} << (bits - 1))) >> bits);
}

/// A reply's 16 bits for a word, and the way back.
inline void put_rounded(ByteSpan to, u32 word) {
  const u32 rounded = word + (1U << 15);
  to[0] = static_cast<u8>(rounded >> 16);
  to[1] = static_cast<u8>(rounded >> 24);
}
inline u32 get_rounded(ByteView from) { return u32{from[0]} << 16 | u32{from[1]} << 24; }

/// The residue of a small number of either sign, without a branch.
constexpr u32 residue_of(std::int32_t small) {
  return static_cast<u32>(small) + (static_cast<u32>(small >> 31) & kQ);
}

/// Polynomials are arrays of d residues: coefficients, or a spectrum in the order of kernels::Ntt.
/// Outputs may be operands.
class Ring {
 public:
  explicit Ring(u64 dimension);

  u64 dimension() const { return ntt_.size(); }
  const kernels::Ntt& ntt() const { return ntt_; }

  void forward(Words a) const { ntt_.forward(a.data(), a.data(), a.size(), kernels_); }
  void inverse(Words a) const { ntt_.inverse(a.data(), kernels_); }

  // Point by point, on arrays of any one length.
  void add(Words out, WordView a, WordView b) const { each(kernels_.add, out, a, b); }
  void subtract(Words out, WordView a, WordView b) const { each(kernels_.subtract, out, a, b); }
  void multiply(Words out, WordView a, WordView b) const { each(kernels_.multiply, out, a, b); }
  void multiply_add(Words out, WordView a, WordView b) const {
    each(kernels_.multiply_add, out, a, b);
  }
  void scale(Words out, WordView a, u32 by) const {
    kernels_.scale(ntt_.modulus(), out.data(), a.data(), by, out.size());
  }

  u32 one_over_dimension() const { return ntt_.modulus().inverse(static_cast<u32>(dimension())); }

  /// Point i of a spectrum is the value at psi^exponent(i). `point` is the inverse, for any odd
  /// exponent, which counts modulo 2d.
  u64 exponent(u64 point) const { return 2 * u64{reversed_[point]} + 1; }
  u64 point(u64 exponent) const { return reversed_[exponent / 2 & (dimension() - 1)]; }

  /// From the spectrum of a(x) to that of a(x^power), for an odd power. They do not overlap.
  void substitute(Words out, WordView a, u64 power) const;

  /// The spectrum of a uniform polynomial that everyone derives alike, and nobody chooses: the
  /// words below Q in the key stream whose key starts SHA-256("octopir lwe 1 <use> <index>").
  void expand(Words out, std::string_view use, u64 index) const;

 private:
  void each(kernels::ResidueKernels::Pointwise step, Words out, WordView a, WordView b) const {
    step(ntt_.modulus(), out.data(), a.data(), b.data(), out.size());
  }

  kernels::Ntt ntt_;
  const kernels::ResidueKernels& kernels_ = kernels::residue_kernels();
  std::vector<std::uint16_t> reversed_;
};

/// The power that turns a(x) into its conjugate a(1 / x): -1, modulo any 2d.
inline constexpr u64 kConjugate = ~u64{0};

}  // namespace octopir::lwe
