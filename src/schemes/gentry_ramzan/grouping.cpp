#include "schemes/gentry_ramzan/grouping.hpp"

#include <bit>

#include "schemes/bigint/primes.hpp"

namespace octopir::gentry_ramzan {
namespace {

Integer product_of(std::span<const u32> primes) {
  if (primes.size() == 1) return primes[0];
  const u64 half = primes.size() / 2;
  return product_of(primes.first(half)) * product_of(primes.subspan(half));
}

}  // namespace

u64 max_hidden_bits(u64 modulus_bits) {
  const u64 margin = modulus_bits >= 3072   ? 128
                     : modulus_bits >= 2048 ? 112
                     : modulus_bits >= 1024 ? 80
                                            : modulus_bits / 16;
  return modulus_bits / 4 - margin;
}

Primes::Primes(const Grouping& grouping)
    : each(bigint::primes_between(1U << grouping.digit_bits, 2U << grouping.digit_bits,
                                  grouping.places)),
      product(product_of(each)) {
  if (each.size() < grouping.places)
    throw std::logic_error("there are too few primes of one length");

  // An exponent is a sum of `places` terms, each below the product of all the pi_i.
  const u64 bits = grouping.digits * bigint::bit_length(product) + std::bit_width(grouping.places);
  rung_bytes = ceil_div(bits, 8 * grouping.rungs);
}

}  // namespace octopir::gentry_ramzan
