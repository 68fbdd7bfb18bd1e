#include "schemes/gentry_ramzan/server/exponents.hpp"

namespace octopir::gentry_ramzan {
namespace {

template <class Make>
std::vector<Integer> make_each(u64 count, Make make) {
  std::vector<Integer> values(count);
#pragma omp parallel for schedule(guided) if (count > 1)
  for (u64 i = 0; i < count; ++i) values[i] = make(i);
  return values;
}

}  // namespace

ExponentTree::ExponentTree(const Grouping& grouping) : grouping_(grouping) {
  const Primes primes(grouping);
  rung_bytes_ = primes.rung_bytes;
  if (grouping.places == 1) return;
  levels_.push_back(make_each(grouping.places, [&](u64 i) {
    Integer power;
    mpz_ui_pow_ui(power.get_mpz_t(), primes.each[i], grouping.digits);
    return power;
  }));
  while (levels_.back().size() > 2) {
    const std::vector<Integer>& below = levels_.back();
    levels_.push_back(make_each(ceil_div(below.size(), 2), [&](u64 i) -> Integer {
      if (2 * i + 1 == below.size()) return below[2 * i];
      return below[2 * i] * below[2 * i + 1];
    }));
  }
}

Bytes ExponentTree::exponents(ByteView groups, Range some) const {
  const bigint::Items& items = grouping_.items;
  const u64 places = grouping_.places;
  std::vector<Integer> sums = make_each(some.size() * places, [&](u64 i) {
    const u64 exponent = some.begin + i / places;
    const u64 item = exponent / items.chunks * places + i % places;
    const Range chunk = items.chunk(exponent % items.chunks);
    return bigint::integer_of(groups.subspan(item * items.bytes + chunk.begin, chunk.size()));
  });

  // A node's sum is each child's sum times the other child's product.
  for (const std::vector<Integer>& products : levels_) {
    const u64 parents = ceil_div(products.size(), 2);
    sums = make_each(some.size() * parents, [&](u64 i) -> Integer {
      const u64 left = i % parents * 2;
      Integer* children = &sums[i / parents * products.size() + left];
      if (left + 1 == products.size()) return std::move(children[0]);
      return children[0] * products[left + 1] + children[1] * products[left];
    });
  }

  Bytes bytes(some.size() * exponent_bytes());
  for (u64 i = 0; i < some.size(); ++i)
    bigint::write_integer(sums[i], ByteSpan(bytes).subspan(i * exponent_bytes(), exponent_bytes()));
  return bytes;
}

}  // namespace octopir::gentry_ramzan
