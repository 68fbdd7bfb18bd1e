// The way between GMP's integers and the elements of kernels/montgomery/montgomery.hpp.
#pragma once

#include <span>
#include <vector>

#include "base/secret.hpp"
#include "kernels/montgomery/montgomery.hpp"
#include "schemes/bigint/modulus.hpp"

namespace octopir::bigint {

/// Limbs that start as zeros, and are wiped when they go.
struct SecretLimbs {
  explicit SecretLimbs(u64 count) : limbs(count) {}
  SecretLimbs(const SecretLimbs&) = delete;
  SecretLimbs& operator=(const SecretLimbs&) = delete;
  ~SecretLimbs() { wipe({reinterpret_cast<u8*>(limbs.data()), limbs.size() * sizeof(limbs[0])}); }

  std::vector<kernels::Limb> limbs;
};

/// A modulus laid out for the best kernel that is usable now. Threads may share one.
class MontgomeryForm {
 public:
  /// `modulus` must outlive it. `values` is how many there are to fill the lanes with. R has
  /// `spare_bits` more than products need, as room for sums that are not reduced.
  explicit MontgomeryForm(const Modulus& modulus, u64 values = kernels::kMaxLanes,
                          u64 spare_bits = 0);

  /// For a given kernel's layout instead.
  MontgomeryForm(const Modulus& modulus, const kernels::MontgomeryKernel& kernel,
                 u64 spare_bits = 0);

  const kernels::Ring& ring() const { return ring_; }
  u64 lanes() const { return ring_.kernel->lanes; }

  /// Writes `value` times R.
  void enter(const Integer& value, kernels::Limb* element) const;

  /// The same for each residue of a message, on all threads.
  std::vector<kernels::Limb> enter_all(ByteView residues) const;

  /// The first bundle's worth of `elements`, each divided by R and fully reduced.
  std::vector<Integer> leave(std::span<const kernels::Limb> elements) const;

  /// What an element's digits add up to, fully reduced, but not divided by R.
  Integer value_of(const kernels::Limb* element) const;

 private:
  void write_digit(const Integer& value, kernels::Limb* digit) const;
  Integer read_digit(const kernels::Limb* digit) const;

  const Modulus& modulus_;
  kernels::Ring ring_;
  SecretLimbs n_;
  SecretLimbs one_;
};

}  // namespace octopir::bigint
