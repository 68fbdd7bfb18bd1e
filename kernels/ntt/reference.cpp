#include <cstddef>

#include "kernels/ntt/ntt.hpp"

namespace octopir::kernels {

/// The lower half of the points are the roots of x^half - c, where c = root^half, and the upper
/// half those of x^half + c. Each half is again such a set, so the remainders are split in turn.
std::vector<std::uint32_t> ntt_reference(std::vector<std::uint32_t> coefficients,
                                         std::uint32_t root, std::uint32_t prime) {
  const Modulus modulus(prime);
  const std::size_t size = coefficients.size();
  std::vector<std::size_t> exponents{size};  // a block is a remainder by x^(2 half) - root^exponent
  for (std::size_t half = size / 2; half > 0; half /= 2) {
    std::vector<std::size_t> next;
    std::uint32_t* block = coefficients.data();
    for (const std::size_t exponent : exponents) {
      const std::uint32_t c = modulus.power(root, static_cast<std::uint32_t>(exponent / 2));
      for (std::size_t i = 0; i < half; ++i) {
        const std::uint64_t low = block[i];
        const std::uint64_t high = modulus.product(block[half + i], c);
        block[i] = static_cast<std::uint32_t>((low + high) % prime);
        block[half + i] = static_cast<std::uint32_t>((low + prime - high) % prime);
      }
      next.insert(next.end(), {exponent / 2, exponent / 2 + size});
      block += 2 * half;
    }
    exponents = next;
  }
  return coefficients;
}

}  // namespace octopir::kernels
