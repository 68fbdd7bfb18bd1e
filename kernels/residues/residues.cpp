#include "kernels/residues/residues.hpp"

#include <array>
#include <bit>

#include "kernels/residues/variants.hpp"

namespace octopir::kernels {

using std::uint32_t;
using std::uint64_t;

Modulus::Modulus(uint32_t odd_prime)
    : prime(odd_prime), bits(static_cast<uint32_t>(std::bit_width(odd_prime))), wide(bits > 30) {
  if (wide) {
    reciprocal = prime;  // right in 3 bits; each step of Newton's iteration doubles that
    for (int step = 0; step < 4; ++step) reciprocal *= 2 - prime * reciprocal;
  } else {
    reciprocal = static_cast<uint32_t>((uint64_t{1} << (bits + 30)) / prime);
  }
  radix = factor(static_cast<uint32_t>((uint64_t{1} << 32) % prime));
}

uint32_t Modulus::product(uint32_t a, uint32_t b) const {
  return static_cast<uint32_t>(uint64_t{a} * b % prime);
}

uint32_t Modulus::power(uint32_t base, uint32_t exponent) const {
  uint32_t result = 1;
  for (; exponent != 0; exponent /= 2, base = product(base, base)) {
    if (exponent % 2 != 0) result = product(result, base);
  }
  return result;
}

uint32_t Modulus::inverse(uint32_t a) const { return power(a, prime - 2); }

Factor Modulus::factor(uint32_t a) const {
  const uint64_t shifted = uint64_t{a} << 32;
  if (!wide) return {a, static_cast<uint32_t>(shifted / prime)};
  const auto montgomery = static_cast<uint32_t>(shifted % prime);
  return {montgomery, montgomery * reciprocal};
}

std::span<const ResidueKernels> residue_variants() {
  static const std::array variants{
#ifdef __x86_64__
      kResiduesAvx512f,
      kResiduesAvx2,
#endif
      kResiduesPortable,
  };
  return variants;
}

}  // namespace octopir::kernels
