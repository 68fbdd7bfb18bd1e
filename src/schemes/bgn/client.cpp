// With N = q1 q2, a point of order q1 hides a 0 and a point of order N hides a 1. A pairing with
// the first kind has order q1 too. So the power q1 leaves of each product in the reply only the
// wanted cell's factor, g^D, where g is what it leaves of the last product.
#include "base/parallel.hpp"
#include "schemes/bgn/bgn.hpp"
#include "schemes/bgn/cube.hpp"
#include "schemes/bgn/curve.hpp"
#include "schemes/bgn/torus.hpp"
#include "schemes/bigint/factoring.hpp"
#include "schemes/bigint/primes.hpp"
#include "schemes/bigint/small_logarithms.hpp"

namespace octopir::bgn {
namespace {

using bigint::Factors;

struct Key {
  Factors order;
  u64 cofactor = 0;

  Integer prime() const { return cofactor * order.n - 1; }
  ByteView cofactor_bytes() const { return bytes_of(cofactor).first(kCofactorBytes); }
};

/// The cofactor is the least multiple of 4 that makes p prime, so it tells nothing that N does not.
Key generate_key(u64 modulus_bytes) {
  for (;;) {
    Factors order = Factors::generate(modulus_bytes);
    const u64 multiples = (u64{1} << 8 * kCofactorBytes) / 4 - 1;
    if (const auto k = bigint::first_prime(4 * order.n - 1, 4 * order.n, multiples))
      return {std::move(order), 4 * (*k + 1)};
  }
}

Key load_key(const Secret& secret, u64 modulus_bytes) {
  Key key{Factors::load(secret, modulus_bytes, kCofactorBytes),
          bigint::integer_of(secret.reveal().last(kCofactorBytes)).get_ui()};
  if (key.cofactor == 0 || key.cofactor % 4 != 0)
    fail(Status::bad_input, "the secret is not a key of bgn; make a new query");
  return key;
}

/// Independent and uniform in the subgroup whose index is `index`. Each may stand for its negative.
Integers random_points(const Field& field, u64 count, const Integer& index) {
  Integers xs(count);
  for (Integer& x : xs) x = bigint::random_integer(field.p());
  return multiples(field, xs, index);
}

/// Each element of a message to the power (p - 1) `exponent`, where the exponent is secret.
std::vector<Complex> powers_of(const Field& field, ByteView elements, u64 bytes,
                               const Integer& exponent) {
  const ComplexRing ring(field);
  Secret exponent_bytes(ceil_div(bigint::bit_length(exponent), 8));
  bigint::write_integer(exponent, exponent_bytes.reveal());
  std::vector<Complex> powers(elements.size() / bytes);
  parallel_for(ceil_div(powers.size(), field.lanes()), [&](u64 bundle) {
    const Range some = lanes_of(field, bundle, powers.size());
    bigint::SecretLimbs limbs(some.size() * ring.words);
    for (u64 i = 0; i < some.size(); ++i) {
      ring.enter(read_element(field, elements.subspan((some.begin + i) * bytes, bytes)),
                 &limbs.limbs[i * ring.words]);
    }
    kernels::power_silently(ring, exponent_bytes.reveal(), limbs.limbs.data(), some.size());

    // The power p is the conjugate, so the power p - 1 is the conjugate's square over the norm.
    const Integer& p = field.p();
    u64 i = some.begin;
    for (const auto& [a, b] : ring.leave(limbs.limbs)) {
      const Integer mask = 1 + bigint::random_integer(p - 1);
      const Integer scale = mask * bigint::inverse((a * a + b * b) * mask % p, p) % p;
      powers[i++] = {bigint::mod((a * a - b * b) * scale, p), bigint::mod(-2 * a * b * scale, p)};
    }
  });
  return powers;
}

class CubeClient final : public Client {
 public:
  explicit CubeClient(const Cube& cube) : cube_(cube) {}

  Request query(Wanted wanted, Hint /*hint*/) const override {
    const Key key = generate_key(cube_.modulus_bytes);
    const Field field(key.prime());
    const u64 count = cube_.rows + cube_.columns;
    const Integers zeros = random_points(field, count, key.cofactor * key.order.q);
    const Integers ones = random_points(field, 2, key.cofactor);

    Bytes message(cube_.key_bytes() + cube_.query_bytes());
    bigint::write_integer(key.order.n, ByteSpan(message).first(cube_.modulus_bytes));
    std::ranges::copy(key.cofactor_bytes(), &message[cube_.modulus_bytes]);
    const u64 bytes = cube_.element_bytes();
    const u64 cell = wanted[0] / cube_.items.blocks / cube_.cell_items;
    const std::array chosen{cell / cube_.columns, cube_.rows + cell % cube_.columns};
    parallel_for(count, [&](u64 i) {
      const ByteSpan out = ByteSpan(message).subspan(cube_.key_bytes() + i * bytes, bytes);
      const u64 side = i < cube_.rows ? 0 : 1;
      Secret one(bytes);
      bigint::write_integer(zeros[i], out);
      bigint::write_integer(ones[side], one.reveal());
      copy_if(i == chosen.at(side), one.reveal(), out);
      const Integer x = bigint::integer_of(out);  // public from here on
      if (!on_curve(field, x)) bigint::write_integer(field.p() - x, out);
    });
    return {{Query{std::move(message)}}, key.order.save(key.cofactor_bytes())};
  }

  Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const override {
    const Key key = load_key(secret, cube_.modulus_bytes);
    const Field field(key.prime());
    const bigint::Items& items = cube_.items;
    const u64 bytes = cube_.element_bytes();
    const ByteView reply = replies[0]->bytes;
    for (u64 at = 0; at < reply.size(); at += bytes) {
      if (bigint::integer_of(reply.subspan(at, bytes)) > field.p()) refuse();
    }

    const Secret digits = pick(reply.first(reply.size() - bytes), items.chunks * bytes,
                               wanted[0] / items.blocks % cube_.cell_items);
    Secret elements((items.chunks + 1) * bytes);
    std::ranges::copy(reply.last(bytes),
                      std::ranges::copy(digits.reveal(), elements.reveal().begin()).out);
    const std::vector<Complex> powers =
        powers_of(field, elements.reveal(), bytes, key.cofactor * key.order.p);
    if (powers.back().im == 0) refuse();

    const bigint::SmallLogarithms logarithms(ComplexField{field.p()}, powers.back(),
                                             u64{1} << 8 * items.chunk_bytes, items.chunks);
    Secret item(items.bytes);
    parallel_for(items.chunks, [&](u64 c) {
      const auto digit = logarithms.of(powers[c]);
      const Range at = items.chunk(c);
      if (!digit || *digit >> 8 * at.size() != 0) refuse();
      std::memcpy(&item.reveal()[at.begin], &*digit, at.size());
    });
    return {.blocks = {items.block_of(item, wanted[0])}};
  }

 private:
  [[noreturn]] static void refuse() {
    fail(Status::bad_reply, "the reply does not decrypt to a record");
  }

  Cube cube_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<CubeClient>(geometry_of<Cube>(profile));
}

}  // namespace octopir::bgn
