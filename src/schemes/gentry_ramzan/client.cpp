// N = PQ, where the wanted place's prime power pi divides P - 1. Modulo P, the power (P - 1) / pi
// leaves of g^e only e modulo pi, as a logarithm in a group whose order is smooth.
#include "base/parallel.hpp"
#include "schemes/bigint/factoring.hpp"
#include "schemes/bigint/primes.hpp"
#include "schemes/gentry_ramzan/gentry_ramzan.hpp"
#include "schemes/gentry_ramzan/grouping.hpp"
#include "schemes/gentry_ramzan/logarithms.hpp"

namespace octopir::gentry_ramzan {
namespace {

using bigint::Factors;
using bigint::integer_of;
using bigint::secret_power;

/// What a query hides.
struct Place {
  Place(const Grouping& grouping, const Primes& primes, u64 block) {
    bigint::wipe_freed_integers();
    const ByteView all(reinterpret_cast<const u8*>(primes.each.data()),
                       primes.each.size() * sizeof(u32));
    const u64 item = block / grouping.items.blocks;
    group = item / grouping.places;
    prime = integer_of(pick(all, sizeof(u32), item % grouping.places).reveal());
    mpz_pow_ui(power.get_mpz_t(), prime.get_mpz_t(), grouping.digits);
  }

  u64 group = 0;
  Integer prime;
  Integer power;
};

/// A prime that is 3 modulo 4, and 1 modulo both `divisor` and a secret prime of a sixth of its
/// `bits`, which keeps Pollard's p - 1 method from factoring N.
Integer prime_above_multiple(u64 bits, const Integer& divisor) {
  const Integer odd = divisor * bigint::random_prime(bits / 6, 1, 2);
  return bigint::random_prime(bits, 2 * odd + 1, 4 * odd);
}

/// g^(2^(k * bits)) modulo `prime`, for each k below `count`.
std::vector<Integer> rungs_modulo(const Integer& prime, const Integer& g, u64 bits, u64 count) {
  const Integer exponent = 2 * secret_power(2, bits - 1, prime / 2);  // 2^bits modulo prime - 1
  std::vector<Integer> rungs{g % prime};
  while (rungs.size() < count) rungs.push_back(secret_power(rungs.back(), exponent, prime));
  return rungs;
}

class HidingClient final : public Client {
 public:
  explicit HidingClient(const Grouping& grouping) : grouping_(grouping) {}

  /// Q has no condition that involves the place, so N is uniform among the units modulo every
  /// prime of the grouping, the hidden one too.
  Request query(Wanted wanted, Hint /*hint*/) const override {
    const u64 bytes = grouping_.modulus_bytes;
    const Primes primes(grouping_);
    const Place place(grouping_, primes, wanted[0]);
    const Factors key(prime_above_multiple(4 * bytes, place.power),
                      prime_above_multiple(4 * bytes, 1));
    Integer g;
    do {
      g = bigint::random_integer(key.n);
    } while (secret_power(g, (key.p - 1) / place.prime, key.p) == 1);

    std::array<std::vector<Integer>, 2> halves;
    parallel_for(2, [&](u64 i) {
      halves.at(i) =
          rungs_modulo(i == 0 ? key.p : key.q, g, 8 * primes.rung_bytes, grouping_.rungs);
    });
    Bytes message(grouping_.query_bytes());
    const auto field = [&](u64 k) { return ByteSpan(message).subspan(k * bytes, bytes); };
    bigint::write_integer(key.n, field(0));
    const Integer p_inverse = secret_power(key.p, key.q - 2, key.q);
    for (u64 k = 0; k < grouping_.rungs; ++k) {
      const Integer high = bigint::mod((halves[1][k] - halves[0][k]) * p_inverse, key.q);
      bigint::write_integer(halves[0][k] + key.p * high, field(1 + k));
    }
    Secret secret = key.save(field(1));
    return {{Query{std::move(message)}}, std::move(secret)};
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    const u64 bytes = grouping_.modulus_bytes;
    const bigint::Items& items = grouping_.items;
    const Factors key = Factors::load(secret, bytes, bytes);
    const Primes primes(grouping_);
    const Place place(grouping_, primes, wanted[0]);
    if ((key.p - 1) % place.power != 0)
      fail(Status::bad_input, "the secret is from a query for another record; make a new query");
    if (!bigint::Modulus(key.n).all_units(replies[0]->bytes))
      fail(Status::bad_reply, "the reply has a residue outside the group modulo this query's N");

    // The server's exponent has each chunk times the other places' prime powers, so the base does.
    const Integer cofactor = (key.p - 1) / place.power;
    const Integer others =
        secret_power(primes.product / place.prime, grouping_.digits, place.power);
    const Integer g = integer_of(secret.reveal().last(bytes));
    const Logarithms logarithms(key.p, secret_power(g, cofactor * others, key.p),
                                place.prime.get_ui(), grouping_.digit_bits, grouping_.digits,
                                items.chunks);

    const Secret residues = pick(replies[0]->bytes, items.chunks * bytes, place.group);
    Secret item(items.bytes);
    parallel_for(items.chunks, [&](u64 c) {
      const Integer residue = integer_of(residues.reveal().subspan(c * bytes, bytes));
      const Integer chunk = logarithms.of(secret_power(residue, cofactor, key.p));
      const Range at = items.chunk(c);
      if (bigint::bit_length(chunk) > 8 * at.size())
        fail(Status::bad_reply, "the reply does not decode to a record");
      bigint::write_integer(chunk, item.reveal().subspan(at.begin, at.size()));
    });
    return {.blocks = {items.block_of(item, wanted[0])}};
  }

 private:
  Grouping grouping_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<HidingClient>(geometry_of<Grouping>(profile));
}

}  // namespace octopir::gentry_ramzan
