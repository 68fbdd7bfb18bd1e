// A ring on a seeded modulus, with just enough arithmetic to check kernels without GMP.
#pragma once

#include <random>
#include <vector>

#include "kernels/montgomery/montgomery.hpp"

namespace octopir::kernels {

class SampleRing {
 public:
  /// If `maximal`, N is all ones and every digit is 2N - 1. Otherwise both are random.
  SampleRing(const MontgomeryKernel& kernel, std::size_t modulus_bits, std::size_t digits,
             bool maximal = false);
  SampleRing(const SampleRing&) = delete;
  SampleRing& operator=(const SampleRing&) = delete;

  const Ring& ring() const { return ring_; }

  /// The next `count` elements.
  std::vector<Limb> elements(std::size_t count);

  /// The same values with every digit below N, so that equal values have equal limbs.
  std::vector<Limb> canonical(std::vector<Limb> elements) const;

  /// The bound of so many products and squares: a bare loop with their limb products, on all
  /// threads.
  void limb_products_of(double products, double squares) const;

 private:
  void fill(Limb* digit, std::size_t bits);

  /// Adds `multiple` times N and `carry`. If the sum is negative, says so and wraps round R.
  bool add(Limb* digit, std::int64_t multiple, std::int64_t carry) const;

  Ring ring_;
  std::size_t modulus_bits_;
  bool maximal_;
  std::mt19937_64 random_;
  std::vector<Limb> modulus_;
  std::vector<Limb> one_;
};

}  // namespace octopir::kernels
