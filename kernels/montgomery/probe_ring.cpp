#include "kernels/montgomery/probe_ring.hpp"

#include <omp.h>

#include <algorithm>

namespace octopir::kernels {

SampleRing::SampleRing(const MontgomeryKernel& kernel, std::size_t modulus_bits, std::size_t digits,
                       bool maximal)
    : ring_(ring_for(kernel, modulus_bits, digits)),
      modulus_bits_(modulus_bits),
      maximal_(maximal),
      random_(modulus_bits + digits),
      modulus_(ring_.limbs),
      one_(ring_.words) {
  fill(modulus_.data(), modulus_bits);
  modulus_[0] |= 1;
  modulus_[(modulus_bits - 1) / ring_.limb_bits] |= Limb{1} << (modulus_bits - 1) % ring_.limb_bits;
  ring_.modulus = modulus_.data();
  ring_.inverse = limb_inverse(modulus_[0], ring_.limb_bits);

  const std::size_t bit = modulus_bits - 1;  // from this power of two, double up to R
  one_[bit / ring_.limb_bits] = Limb{1} << bit % ring_.limb_bits;
  for (std::size_t power = bit; power < ring_.limbs * ring_.limb_bits; ++power) {
    for (Limb& limb : one_) limb *= 2;
    one_ = canonical(one_);
  }
  ring_.one = one_.data();
}

void SampleRing::fill(Limb* digit, std::size_t bits) {
  for (std::size_t at = 0; at < bits; at += ring_.limb_bits) {
    const std::size_t width = std::min<std::size_t>(ring_.limb_bits, bits - at);
    *digit++ = (maximal_ ? ~Limb{0} : random_()) >> (64 - width);
  }
}

std::vector<Limb> SampleRing::elements(std::size_t count) {
  std::vector<Limb> all(count * ring_.words);
  for (std::size_t i = 0; i < count * ring_.digits; ++i) {
    Limb* digit = &all[i / ring_.digits * ring_.words + i % ring_.digits * ring_.limbs];
    fill(digit, modulus_bits_);
    if (maximal_) add(digit, 1, -1);
  }
  return all;
}

bool SampleRing::add(Limb* digit, std::int64_t multiple, std::int64_t carry) const {
  for (std::size_t i = 0; i < ring_.limbs; ++i, carry >>= ring_.limb_bits) {
    carry +=
        static_cast<std::int64_t>(digit[i]) + multiple * static_cast<std::int64_t>(modulus_[i]);
    digit[i] = static_cast<Limb>(carry) & ((Limb{1} << ring_.limb_bits) - 1);
  }
  return carry < 0;
}

std::vector<Limb> SampleRing::canonical(std::vector<Limb> elements) const {
  for (std::size_t at = 0; at < elements.size(); at += ring_.words) {
    std::int64_t carry = 0;
    for (std::size_t k = 0; k < ring_.digits; ++k) {
      // Add N so that a borrow cannot make the digit negative, then take out every N. In base -N,
      // each N that leaves a digit is -1 in the next.
      Limb* digit = &elements[at + k * ring_.limbs];
      add(digit, 1, carry);
      for (carry = 1; !add(digit, -1, 0);) --carry;
      add(digit, 1, 0);
    }
  }
  return elements;
}

void SampleRing::limb_products_of(double products, double squares) const {
  // Of whole digits: each pair, of which a square has half, and a reduction for each.
  const auto digits = static_cast<double>(ring_.digits);
  const double pairs = digits * (digits + 1) / 2;
  const double of_digits = (products + squares / 2) * pairs + (products + squares) * digits;
  const auto of_limbs = static_cast<std::uint64_t>(of_digits) * ring_.limbs * ring_.limbs;
#pragma omp parallel
  ring_.kernel->spin(of_limbs / (kSpinProducts * ring_.kernel->lanes * omp_get_num_threads()));
}

}  // namespace octopir::kernels
