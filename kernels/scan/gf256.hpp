// GF(2^8) as in AES and GFNI: polynomials modulo x^8 + x^4 + x^3 + x + 1. Addition is XOR.
#pragma once

#include <cstdint>

namespace octopir::kernels {

/// With no branch or look-up that depends on the operands, so they may be secrets.
constexpr std::uint8_t gf256_product(std::uint8_t a, std::uint8_t b) {
  std::uint8_t product = 0;
  for (int bit = 7; bit >= 0; --bit) {
    const int doubled = product << 1 ^ (-(product >> 7) & 0x1B);
    product = static_cast<std::uint8_t>(doubled ^ (-(b >> bit & 1) & a));
  }
  return product;
}

/// a^254: the inverse of `a`, or 0 for 0.
constexpr std::uint8_t gf256_inverse(std::uint8_t a) {
  std::uint8_t power = 1;
  for (int i = 0; i < 7; ++i) {
    a = gf256_product(a, a);
    power = gf256_product(power, a);
  }
  return power;
}

}  // namespace octopir::kernels
