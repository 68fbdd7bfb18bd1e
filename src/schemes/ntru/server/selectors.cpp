#include "schemes/ntru/server/selectors.hpp"

#include "base/parallel.hpp"
#include "schemes/ntru/plan.hpp"

namespace octopir::ntru {
namespace {

std::vector<Spectrum> table_of(const Ring& ring, std::span<const Poly> leaves, u64 bits) {
  std::vector<Spectrum> table(u64{1} << bits);
  if (leaves.size() == 1) {
    for (u64 y = 0; y < table.size(); ++y) table[y] = ring.transform(compared(ring, leaves[0], y));
  } else {
    const Selectors selectors(ring, leaves, bits);
    parallel_for(table.size(), [&](u64 y) { table[y] = ring.transform(selectors.at(y)); });
  }
  return table;
}

}  // namespace

Poly compared(const Ring& ring, const Poly& xi, u64 y) {
  Poly sum = ring.copy(xi);
  const u8 y_plus_1 = y % 2 == 0 ? 1 : 0;
  ring.add_plaintext(sum, {&y_plus_1, 1});
  return sum;
}

Poly product_tree(const Ring& ring, std::vector<Poly> factors) {
  for (u64 count = factors.size() / 2; count > 0; count /= 2) {
    for (u64 i = 0; i < count; ++i) {
      factors[i] = ring.product(factors[2 * i], factors[2 * i + 1]);
      if (count > 1) factors[i] = ring.switched(std::move(factors[i]));
    }
  }
  return std::move(factors.front());
}

Selectors::Selectors(const Ring& ring, std::span<const Poly> leaves, u64 bits)
    : ring_(&ring),
      lower_(table_of(ring, leaves.first(leaves.size() / 2), lower_share(bits))),
      upper_(table_of(ring, leaves.last(leaves.size() / 2), bits - lower_share(bits))) {}

Poly Selectors::at(u64 value) const {
  return ring_->switched(
      ring_->product(lower_[value % lower_.size()], upper_[value / lower_.size()]));
}

}  // namespace octopir::ntru
