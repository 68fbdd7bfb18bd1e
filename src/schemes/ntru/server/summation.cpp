#include "schemes/ntru/server/summation.hpp"

#include "base/parallel.hpp"

namespace octopir::ntru {

Summation::Summation(const Plan& plan, u64 queries, Summands summands)
    : plan_(plan),
      set_(*plan.set),
      ring_(Ring::of(set_)),
      queries_(queries),
      primes_(set_.primes_at(plan.summed_level())),
      summands_(summands),
      sums_(queries * plan.ciphertexts) {
  parallel_for(sums_.size(), [&](u64 i) {
    sums_[i] = Residues(primes_, summands == Summands::products ? set_.points() : set_.degree);
    sums_[i].clear();
  });
}

void Summation::add(Place place, const u32* coefficients) {
  const std::scoped_lock lock(mutex_of(place));
  u32* sum = sum_of(place)[place.prime];
  kernels::residue_kernels().add(ring_.modulus(place.prime), sum, sum, coefficients, set_.degree);
}

void Summation::add_product(Place place, const u32* a, const u32* b) {
  const std::scoped_lock lock(mutex_of(place));
  kernels::residue_kernels().multiply_add(ring_.modulus(place.prime), sum_of(place)[place.prime], a,
                                          b, set_.points());
}

Parts Summation::finish_scan() {
  const u64 per_query = plan_.ciphertexts * primes_;
  Parts parts(queries_);
  for (Bytes& part : parts) part.resize(per_query * set_.degree * sizeof(u64));
  parallel_for(queries_ * per_query, [&](u64 i) {
    const Place place{i / per_query, i % per_query / primes_, i % primes_};
    u32* sum = sum_of(place)[place.prime];
    Poly interpolated(1, set_.degree);
    if (summands_ == Summands::products) {
      ring_.interpolate(place.prime, sum, interpolated[0]);
      sum = interpolated[0];
    }
    u8* to = &parts[place.query][i % per_query * set_.degree * sizeof(u64)];
    for (const u64 word : std::span(sum, set_.degree)) {
      std::memcpy(to, &word, sizeof word);
      to += sizeof word;
    }
  });
  sums_.clear();
  return parts;
}

}  // namespace octopir::ntru
