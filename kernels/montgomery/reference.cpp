#include <vector>

#include "kernels/montgomery/montgomery.hpp"

namespace octopir::kernels {

void montgomery_reference(const Ring& ring, const Limb* a, const Limb* b, Limb* out) {
  const std::size_t n = ring.limbs;
  const Limb mask = (Limb{1} << ring.limb_bits) - 1;
  std::vector<Limb> quotient(n);
  for (std::size_t digit = 0; digit < ring.digits; ++digit) {
    std::vector<Limb> sum = quotient;
    sum.resize(2 * n);
    const auto add_multiple = [&](const Limb* x, Limb factor, std::size_t shift) {
      __uint128_t carry = 0;
      for (std::size_t i = 0; shift + i < 2 * n; ++i, carry >>= ring.limb_bits) {
        carry += sum[shift + i] + __uint128_t{factor} * (i < n ? x[i] : 0);
        sum[shift + i] = static_cast<Limb>(carry) & mask;
      }
    };
    for (std::size_t k = 0; k <= digit; ++k) {
      for (std::size_t i = 0; i < n; ++i) add_multiple(a + k * n, b[(digit - k) * n + i], i);
    }
    for (std::size_t i = 0; i < n; ++i) {
      quotient[i] = sum[i] * ring.inverse & mask;
      add_multiple(ring.modulus, quotient[i], i);
    }
    for (std::size_t i = 0; i < n; ++i) out[digit * n + i] = sum[n + i];
  }
}

void sum_reference(const Ring& ring, const Limb* a, int sign, const Limb* b, Limb multiple,
                   Limb* out) {
  __int128_t carry = 0;
  for (std::size_t i = 0; i < ring.limbs; ++i, carry >>= ring.limb_bits) {
    carry += a[i] + __int128_t{sign} * b[i] + __int128_t{multiple} * ring.modulus[i];
    out[i] = static_cast<Limb>(carry) & ((Limb{1} << ring.limb_bits) - 1);
  }
}

}  // namespace octopir::kernels
