// Arithmetic modulo a power of an odd number, on the multi-buffer kernels that are usable now.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "kernels/comb/comb.hpp"
#include "schemes/bigint/integer.hpp"

namespace octopir::bigint {

/// N^digits. Knowing N makes products quicker: see kernels/montgomery/montgomery.hpp.
class Modulus {
 public:
  explicit Modulus(const Integer& n, u64 digits = 1);

  const Integer& n() const { return powers_[1]; }
  const Integer& value() const { return powers_.back(); }
  const Integer& n_to(u64 k) const { return powers_[k]; }  ///< for k up to digits()
  u64 digits() const { return powers_.size() - 1; }

  /// Of a residue in a message: the bytes of N, for each digit.
  u64 bytes() const { return bytes_; }

  /// Whether each of `residues` is below the modulus and prime to it. On all threads.
  bool all_units(ByteView residues) const;

  /// Multiplies each residue of `into` by the same one of `from`, on the calling thread.
  void multiply(ByteView from, ByteSpan into) const;

  /// Multiplies each residue of `products` by the powers of `bases` that its row of `exponents`
  /// gives. For public values; on all threads, in at most 48 MiB however many there are.
  void multiply_by_powers(ByteView bases, const kernels::Exponents& exponents,
                          ByteSpan products) const;

  /// Raises `values` to `exponent`, on the calling thread. The exponentiation reveals nothing but
  /// sizes by its time and addresses, so N, the values and the exponent may all be secret.
  void power_silently(std::span<Integer> values, const Integer& exponent) const;

 private:
  std::vector<Integer> powers_;
  u64 bytes_;
};

/// `count` residues of `bytes` each, all 1.
Bytes ones(u64 count, u64 bytes);

/// The kernel that Modulus would use now.
std::string kernel_name();

}  // namespace octopir::bigint
