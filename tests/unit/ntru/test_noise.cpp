// The cipher, and the noise that the circuits leave, against the bounds that the plan relies on.
#include "fixture.hpp"
#include "ntl.hpp"
#include "schemes/ntru/cipher.hpp"
#include "schemes/ntru/server/selectors.hpp"
#include "schemes/ntru/slots.hpp"
#include "schemes/ntru/wire.hpp"

namespace octopir::ntru {
namespace {

double noise_of(const Ring& ring, const Poly& key, const Poly& ciphertext) {
  return magnitude_bits(ring, ring.product(ciphertext, key));
}

/// The plaintext with bit `bit` of values[s] in slot s.
Bytes slotted(const ParameterSet& set, Bytes values, u64 bit) {
  for (u8& value : values) value = value >> bit & 1;
  Bytes plaintext(set.plaintext_bytes());
  Slots::of(set).encode(values, plaintext);
  return plaintext;
}

TEST(Cipher, DrawsKeysFromChi) {
  const Ring& ring = Ring::of(set_of(3));
  const Keys keys = generate_keys(ring);
  const Poly f = key_power(ring, keys.f, 1, 0);
  for (const Poly& small : {ring.copy(f), ring.product(keys.h, ring.transform(f))}) {  // f, then 2g
    const NTL::ZZX integers = integers_of(ring.set(), small);
    std::map<long, double> share;
    for (long i = 1; i < 4096; ++i) share[NTL::conv<long>(coeff(integers, i))] += 1.0 / 4095;
    const auto near = [](long value, double chance) {
      return testing::Pair(value, testing::DoubleNear(chance, 0.06));  // over 7 deviations
    };
    EXPECT_THAT(share, testing::ElementsAre(near(-2, 0.25), near(0, 0.5), near(2, 0.25)));
  }
  EXPECT_NE(copy_of(generate_keys(ring).f.reveal()), copy_of(keys.f.reveal()));
}

TEST(Cipher, MasksWithBothTerms) {
  const Ring& ring = Ring::of(set_of(3));
  const Keys keys = generate_keys(ring);
  const Poly zero = encrypt(ring, keys.h, {});
  EXPECT_GT(magnitude_bits(ring, zero), 150);
  EXPECT_NEAR(noise_of(ring, key_power(ring, keys.f, 1, 0), zero), 10, 2);

  Spectrum no_h(keys.h.primes(), keys.h.length());
  no_h.clear();
  EXPECT_NEAR(magnitude_bits(ring, encrypt(ring, no_h, {})), 1, 0.01) << "2e is left";
}

/// Section 3 of the paper: the rows may be ciphertexts too, for one more product and key power.
TEST(Cipher, RetrievesEncryptedRows) {
  const ParameterSet& set = set_of(3);
  const Ring& ring = Ring::of(set);
  const Keys keys = generate_keys(ring);
  const Bytes rows = seeded_bytes(1, 256);  // the lowest bit of each
  const Bytes wanted = seeded_bytes(2, set.slots());
  std::vector<Poly> query;
  for (u64 i = 0; i < 8; ++i) query.push_back(encrypt(ring, keys.h, slotted(set, wanted, i)));

  Poly reply(set.primes_at(set.depth), set.degree);
  reply.clear();
  for (u64 y = 0; y < rows.size(); ++y) {
    const Poly row = encrypt(ring, keys.h, Bytes{static_cast<u8>(rows[y] & 1)});
    std::vector<Poly> factors;
    for (u64 i = 0; i < 8; ++i) factors.push_back(compared(ring, query[i], y >> i));
    ring.add(reply, ring.switched(ring.product(product_tree(ring, std::move(factors)), row)));
  }

  const Poly key = key_power(ring, keys.f, 9, set.depth);
  const std::vector<u32> bits =
      Slots::of(set).decode(decrypt(ring, ring.transform(key), reply).value(), set.slots());
  for (u64 s = 0; s < set.slots(); ++s) ASSERT_EQ(bits[s], rows[wanted[s]] & 1U) << s;
  fmt::print("noise with encrypted rows: {:.1f} bits\n", noise_of(ring, key, reply));
}

TEST(Cipher, RefusesNoiseThatHasOutgrownTheModulus) {
  const ParameterSet& set = set_of(3);
  const Ring& ring = Ring::of(set);
  const Keys keys = generate_keys(ring);
  const Spectrum key = ring.transform(key_power(ring, keys.f, 1, set.depth));
  const Bytes plaintext = seeded_bytes(1, set.plaintext_bytes());
  Poly ciphertext = encrypt(ring, keys.h, plaintext);
  while (ciphertext.primes() > key.primes()) ciphertext.drop_last_prime();

  u64 triplings = 0;  // each keeps the plaintext, and adds 1.58 bits to some 10 bits of noise
  for (; const auto decrypted = decrypt(ring, key, ciphertext); ++triplings) {
    ASSERT_EQ(*decrypted, plaintext) << triplings;
    const Poly once = ring.copy(ciphertext);
    ring.add(ciphertext, once);
    ring.add(ciphertext, once);
  }
  EXPECT_NEAR(static_cast<double>(triplings), 48, 2);
}

TEST(Noise, OfOneSelectorIsWithinEachSetsBounds) {
  std::vector sets(parameter_sets().begin(), parameter_sets().end());
  for (const ParameterSet& set : parameter_sets(Moduli::dai)) {
    if (full_run() || set.depth == 3) sets.push_back(set);
  }
  for (const ParameterSet& set : sets) {
    const Ring& ring = Ring::of(set);
    double most_before = 0;
    double most_after = 0;
    for (u64 trial = 0; trial < (full_run() ? 100 : set.depth == 3 ? 5 : 1); ++trial) {
      const Keys keys = generate_keys(ring);
      const Poly key = key_power(ring, keys.f, set.leaves(), set.depth - 1);
      EXPECT_LE(magnitude_bits(ring, key), set.key_bits + 0.01);
      std::vector<Poly> factors;
      for (u64 i = 0; i < set.leaves(); ++i) {
        factors.push_back(encrypt(ring, keys.h, slotted(set, seeded_bytes(i, set.slots()), 0)));
      }
      Poly product = product_tree(ring, std::move(factors));
      most_before = std::max(most_before, noise_of(ring, key, product));
      most_after = std::max(most_after, noise_of(ring, key, ring.switched(std::move(product))));
    }
    fmt::print("noise of a selector at depth {}: {:.1f} bits, then {:.1f}\n", set.depth,
               most_before, most_after);
    EXPECT_LE(most_before, set.product_bits);
    EXPECT_LE(most_after, set.selector_bits);
  }
}

/// On random bytes, and on all ones, where every selector is added as often as it can be.
void expect_noise_within_bound(const Options& options, Blocks blocks) {
  const Plan plan = options.plan(blocks);
  const ParameterSet& set = *plan.set;
  const Ring& ring = Ring::of(set);
  const Scheme scheme = options.scheme(blocks);
  std::vector<u64> wanted(scheme.profile.blocks_per_query);
  for (u64 s = 0; s < wanted.size(); ++s) wanted[s] = (s + 1) * 40503 % blocks.count;
  const Request request = scheme.client->query(wanted, {});
  const Poly key = key_power(ring, request.secret, set.leaves(), set.depth);

  double most = 0;
  for (const Bytes& data :
       {seeded_bytes(1, blocks.total_bytes()), Bytes(blocks.total_bytes(), 255)}) {
    const std::optional<Reply> reply = answer_locally(scheme, request.queries, data)[0];
    const u64 each = ciphertext_bytes(set, set.depth);
    const Poly first = unpack(set, set.depth, ByteView(reply->bytes).first(each)).value();
    most = std::max(most, noise_of(ring, key, first));
    const Decoded decoded = scheme.client->decode(wanted, request.secret, {&reply, 1});
    for (u64 s = 0; s < wanted.size(); ++s) {
      ASSERT_EQ(decoded.blocks[s],
                copy_of(ByteView(data).subspan(wanted[s] * blocks.bytes, blocks.bytes)));
    }
  }
  fmt::print("noise of {}, {} entries: {:.1f} bits, bound {:.1f}, limit {:.1f}\n", options.name(),
             plan.entries, most, plan.noise_bits(), plan.noise_bits() + plan.margin_bits());
  EXPECT_LE(most, plan.noise_bits());
}

TEST(Noise, OfAFullDatabaseAtDepth3) {
  expect_noise_within_bound({"single", "tuned", 3}, {256, 512});
  expect_noise_within_bound({"bundled", "tuned", 3}, {256, 2});
  expect_noise_within_bound({"single", "paper", 3}, {256, 1});
  expect_noise_within_bound({"bundled", "paper", 3}, {256, 1});
}

TEST(Noise, OfAFullDatabaseAtDepth4) {
  if (!full_run()) GTEST_SKIP() << "set OCTOPIR_FULL=1";
  expect_noise_within_bound({"single", "tuned", 4}, {65536, 1023});
  expect_noise_within_bound({"bundled", "tuned", 4}, {65536, 2});
  expect_noise_within_bound({"single", "paper", 4}, {65536, 1});
  expect_noise_within_bound({"bundled", "paper", 4}, {4096, 1});  // all would take many minutes
}

TEST(Noise, AtDepth5) {
  if (!full_run()) GTEST_SKIP() << "set OCTOPIR_FULL=1";
  expect_noise_within_bound({"single", "tuned", 5}, {4096, 2048});
  expect_noise_within_bound({"bundled", "tuned", 5}, {1 << 17, 2});
  expect_noise_within_bound({"single", "paper", 5}, {1 << 14, 1});
  expect_noise_within_bound({"bundled", "paper", 5}, {32, 1});
}

}  // namespace
}  // namespace octopir::ntru
