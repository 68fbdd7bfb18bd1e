// Montgomery products modulo N^d, one to each vector lane. With d = 1 they are the usual ones.
//
// An element is d digits in base -N, each below 2N:  x = x_0 - x_1 N + x_2 N^2 - ...  (mod N^d).
// Montgomery's reduction of a sum T finds the q for which T + qN = uR. Read as T = uR + q(-N), that
// says u is this digit of T/R and q is the carry into the next. So a product takes d(d+1)/2
// products of digits and d reductions, all of the length of N. On whole numbers it would take as
// long as 2d^2 of those: 1.6 times as long for d = 2, and 2.5 times for d = 5.
//
// No branch or address here depends on the value of an element or of N.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "kernels/runtime/isa.hpp"

namespace octopir::kernels {

using Limb = std::uint64_t;

inline constexpr std::size_t kMaxLanes = 8;
inline constexpr std::size_t kMaxDigitLimbs = 400;  ///< 10,000 bits of N on every kernel
inline constexpr std::size_t kSpinProducts = 6;

struct MontgomeryKernel;

/// The integers modulo N^digits, as one kernel lays them out. R is 2^(limbs * limb_bits).
struct Ring {
  const MontgomeryKernel* kernel = nullptr;
  std::size_t digits = 0;
  std::size_t limbs = 0;  ///< of a digit, least significant first
  unsigned limb_bits = 0;
  std::size_t words = 0;  ///< of an element: its digits' limbs, then padding to a whole vector

  // These depend on the value of N, and stay the caller's.
  const Limb* modulus = nullptr;  ///< N, which is odd, as one digit
  Limb inverse = 0;               ///< limb_inverse(modulus[0], limb_bits)
  const Limb* one = nullptr;      ///< R, as an element
};

/// A bundle is `lanes` elements interleaved word by word, at an address aligned to 64 bytes.
struct MontgomeryKernel {
  std::string_view name;
  Feature needs;
  std::size_t lanes;
  std::size_t tile;    ///< a digit is a whole number of tiles of this many limbs
  unsigned limb_bits;  ///< at most: a long modulus gets shorter limbs, so that its sums fit
  unsigned sum_bits;
  bool split;  ///< a product of limbs is summed as two halves, and limb_bits cannot change

  /// Bundles: out = a b / R and out = a a / R. The output overlaps no input.
  void (*multiply)(const Ring&, const Limb* a, const Limb* b, Limb* out);
  void (*square)(const Ring&, const Limb* a, Limb* out);

  /// Bundles of one digit: out = a + b and out = a - b + 2^shift N, with no reduction. The result
  /// must lie in [0, R), and may replace an input.
  void (*add)(const Ring&, const Limb* a, const Limb* b, Limb* out);
  void (*subtract)(const Ring&, const Limb* a, const Limb* b, unsigned shift, Limb* out);

  /// Between a bundle and one element for each lane, at any alignment.
  void (*gather)(const Ring&, const Limb* const* elements, Limb* bundle);
  void (*scatter)(const Ring&, const Limb* bundle, Limb* const* elements);

  /// Bundles: `to` becomes `from` if `mask` is all ones, and stays if it is zero.
  void (*copy_if)(const Ring&, Limb mask, const Limb* from, Limb* to);

  /// The bound: `count` times kSpinProducts limb products in each lane, with nothing else to do.
  Limb (*spin)(std::uint64_t count);
};

/// From the fastest to the portable one.
std::span<const MontgomeryKernel> montgomery_kernels();

/// The fastest usable kernel for `values` independent elements.
const MontgomeryKernel& montgomery_kernel_for(std::size_t values);

/// The layout for any N of `modulus_bits`. Throws std::length_error if the kernel has none.
Ring ring_for(const MontgomeryKernel& kernel, std::size_t modulus_bits, std::size_t digits);

/// -1 / odd, modulo 2^limb_bits.
Limb limb_inverse(Limb odd, unsigned limb_bits);

/// The twin of `multiply`, on single elements. Every kernel gives the same limbs.
void montgomery_reference(const Ring& ring, const Limb* a, const Limb* b, Limb* out);

/// The twin of `add` and `subtract`, on single elements: out = a + sign b + multiple N.
void sum_reference(const Ring& ring, const Limb* a, int sign, const Limb* b, Limb multiple,
                   Limb* out);

/// Uninitialised limbs, aligned for a bundle.
struct FreeLimbs {
  void operator()(Limb* limbs) const;
};
using Limbs = std::unique_ptr<Limb, FreeLimbs>;
Limbs allocate_limbs(std::size_t count);

/// An element for each lane. Entries beyond the kernel's lanes are ignored.
using LaneSources = std::array<const Limb*, kMaxLanes>;
using LaneTargets = std::array<Limb*, kMaxLanes>;

/// A bundle to compute on, for one thread. It is wiped when it goes, as it may hold secrets.
class Bundle {
 public:
  explicit Bundle(const Ring& ring);
  Bundle(Bundle&&) noexcept = default;
  Bundle& operator=(Bundle&&) = delete;
  ~Bundle();

  void load(const LaneSources& elements);
  void store(const LaneTargets& elements) const;

  /// From 1 to `lanes` consecutive elements. Any further lanes repeat the last.
  void load(const Limb* elements, std::size_t count = 1);
  void store(Limb* elements, std::size_t count) const;

  void square(std::size_t times = 1);
  void multiply(const Bundle& factors);
  void multiply(const LaneSources& factors);

  /// Becomes `other` if `condition` holds, in the same time and by the same accesses either way.
  void copy_if(bool condition, const Bundle& other);

 private:
  const Ring& ring_;
  std::size_t words_;
  Limbs storage_;
  Limb* value_;
  Limb* next_;
  Limb* factors_;
};

/// Raises up to `lanes` consecutive elements, in place, to one little-endian exponent. Only the
/// exponent's length shows in the time and the addresses.
void power_silently(const Ring& ring, std::span<const std::uint8_t> exponent, Limb* elements,
                    std::size_t count);

}  // namespace octopir::kernels
