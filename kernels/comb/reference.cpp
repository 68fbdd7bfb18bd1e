#include <algorithm>
#include <vector>

#include "kernels/comb/comb.hpp"

namespace octopir::kernels {

void comb_reference(const Ring& ring, const Limb* bases, const Exponents& exponents,
                    Limb* products) {
  for (const ExponentRow& row : exponents.rows) {
    std::vector<Limb> product(ring.one, ring.one + ring.words);
    const auto multiply = [&](const Limb* factor) {
      std::vector<Limb> next(ring.words);
      montgomery_reference(ring, product.data(), factor, next.data());
      product = next;
    };
    for (std::size_t bit = 8 * row.bytes; bit-- > 0;) {
      multiply(product.data());
      for (std::size_t j = 0; j < exponents.offsets.size(); ++j) {
        if ((row.first[exponents.offsets[j] + bit / 8] >> bit % 8 & 1) != 0)
          multiply(&bases[j * ring.words]);
      }
    }
    products = std::ranges::copy(product, products).out;
  }
}

}  // namespace octopir::kernels
