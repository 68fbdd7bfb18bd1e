// The kernels' twins and everything built on the kernels, against GMP.
#include <gtest/gtest.h>

#include "fixture.hpp"
#include "kernels/montgomery/probe.hpp"
#include "schemes/bigint/ladder.hpp"
#include "schemes/bigint/montgomery_form.hpp"
#include "schemes/dj/series.hpp"
#include "schemes/dj/tree.hpp"

namespace octopir::testing {
namespace {

using bigint::Integer;
using bigint::integer_of;
using bigint::Modulus;

Integer seeded_integer(u64 bytes, u64 seed) { return integer_of(seeded_bytes(seed, bytes)); }

Integer seeded_odd(u64 bits) {
  return seeded_integer(bits / 8, bits) | 1 | Integer(1) << (bits - 1);
}

class EveryIsa : public ::testing::TestWithParam<kernels::Isa> {
 protected:
  EveryIsa() { kernels::set_isa_cap(GetParam()); }
  ~EveryIsa() override { kernels::set_isa_cap(cap_); }

 private:
  kernels::Isa cap_ = kernels::isa_cap();
};

INSTANTIATE_TEST_SUITE_P(Bigint, EveryIsa, ::testing::ValuesIn(kernels::kIsas),
                         [](const auto& isa) { return std::string(name_of(isa.param)); });

TEST(Kernels, MatchTheirTwins) {
  u64 cases = 0;
  for (const kernels::Check& check : kernels::montgomery_probe().check()) {
    EXPECT_EQ(check.failure, "") << check.kernel << ' ' << check.variant;
    cases += check.cases;
  }
  EXPECT_GT(cases, 0);
}

TEST_P(EveryIsa, TheTwinsAgreeWithGmp) {
  for (const u64 digits : {1, 2, 5}) {
    const Modulus modulus(seeded_odd(320), digits);
    const bigint::MontgomeryForm form(modulus);
    const u64 words = form.ring().words;
    const Integer a = seeded_integer(modulus.bytes(), 1);
    const Integer b = modulus.value() - 1;
    std::vector<kernels::Limb> bases(2 * words);
    std::vector<kernels::Limb> out(words);
    form.enter(a, bases.data());
    form.enter(b, &bases[words]);

    montgomery_reference(form.ring(), bases.data(), &bases[words], out.data());
    EXPECT_EQ(form.leave(out).at(0), a * b % modulus.value());

    const u8 exponents[] = {0x34, 0x12, 0xFF, 0x80};
    const kernels::ExponentRow row{exponents, 2};
    const std::size_t offsets[] = {0, 2};
    comb_reference(form.ring(), bases.data(), {{&row, 1}, offsets}, out.data());
    EXPECT_EQ(form.leave(out).at(0), bigint::power(a, 0x1234, modulus.value()) *
                                         bigint::power(b, 0x80FF, modulus.value()) %
                                         modulus.value());
  }
}

void expect_products_of_powers(const Modulus& modulus, u64 bases, u64 products,
                               u64 exponent_bytes) {
  const u64 size = modulus.bytes();
  const Bytes base_bytes = seeded_bytes(1, bases * size);
  const Bytes exponents = seeded_bytes(2, bases * products * exponent_bytes);
  const Bytes before = seeded_bytes(3, products * size);
  std::vector<kernels::ExponentRow> rows;
  for (u64 i = 0; i < products; ++i)
    rows.push_back({&exponents[i * exponent_bytes], exponent_bytes});
  std::vector<std::size_t> offsets;
  for (u64 j = 0; j < bases; ++j) offsets.push_back(j * products * exponent_bytes);
  Bytes after = before;
  modulus.multiply_by_powers(base_bytes, {rows, offsets}, after);

  for (const u64 i : {u64{0}, products / 2, products - 1}) {
    Integer expected = integer_of({&before[i * size], size});
    for (u64 j = 0; j < bases; ++j) {
      const Integer exponent = integer_of({rows[i].first + offsets[j], exponent_bytes});
      expected *=
          bigint::power(integer_of({&base_bytes[j * size], size}), exponent, modulus.value());
      expected %= modulus.value();
    }
    EXPECT_EQ(integer_of({&after[i * size], size}), expected) << i << " of " << products;
  }
}

TEST_P(EveryIsa, ProductsOfPowers) {
  expect_products_of_powers(Modulus(seeded_odd(1536)), 33, 1, 20);
  expect_products_of_powers(Modulus(seeded_odd(256), 3), 7, 41, 64);
}

TEST(Modulus, MoreBasesOrProductsThanOneSlabHolds) {
  const Modulus modulus(seeded_odd(64), 8);
  expect_products_of_powers(modulus, 70'000, 1, 1);
  expect_products_of_powers(modulus, 1, 70'000, 1);
}

TEST_P(EveryIsa, Ladders) {
  const Modulus modulus(seeded_odd(128), 2);
  const Bytes bases = seeded_bytes(1, 9 * modulus.bytes());
  bigint::Ladder ladder{&modulus, bases, 3, 70};
  bigint::raise_ladders(std::array{&ladder});
  ASSERT_EQ(ladder.powers.size(), 3 * bases.size());
  for (u64 i = 0; i < 27; ++i) {
    EXPECT_EQ(integer_of({&ladder.powers[i * 32], 32}),
              bigint::power(integer_of({&bases[i / 3 * 32], 32}), Integer(1) << i % 3 * 70,
                            modulus.value()));
  }
}

TEST_P(EveryIsa, SilentPowers) {
  const Modulus modulus(seeded_odd(160), 3);
  for (const Integer& exponent : {Integer(0), Integer(1), seeded_odd(200)}) {
    std::vector<Integer> bases{0, 1, modulus.n(), modulus.value() - 1};
    while (bases.size() < 9) bases.push_back(seeded_integer(100, bases.size()));
    std::vector<Integer> powers = bases;
    modulus.power_silently(powers, exponent);
    for (u64 i = 0; i < bases.size(); ++i) {
      EXPECT_EQ(powers[i], bigint::power(bases[i], exponent, modulus.value()));
      modulus.power_silently({&bases[i], 1}, exponent);  // alone, it may take another kernel
      EXPECT_EQ(bases[i], powers[i]);
    }
  }
}

TEST(Kernels, HoldTheLargestModuliThatTheSchemesAllow) {
  for (const kernels::MontgomeryKernel& kernel : kernels::montgomery_kernels()) {
    for (u64 bits = 256; bits <= 8192; bits += 64)
      EXPECT_NO_THROW(ring_for(kernel, bits, dj::max_levels(bits) + 1)) << bits;
    EXPECT_THROW(ring_for(kernel, 30'000, 1), std::length_error);
  }
}

TEST(Series, AreThePowerAndItsInverse) {
  const Integer n = bigint::random_prime(96);
  for (const u64 digits : {2, 3, 12}) {
    const Modulus modulus(n, digits);
    const Integer z = seeded_integer(modulus.bytes(), 1);
    for (const Integer& e : {Integer(0), Integer(2), seeded_integer(modulus.bytes(), 2)}) {
      const Integer power = bigint::power(1 + n * z, e, modulus.value());
      EXPECT_EQ(dj::power_near_one(modulus, z, e), power);
      EXPECT_EQ(dj::log_near_one(modulus, (power - 1) / n),
                e * dj::log_near_one(modulus, z) % modulus.n_to(digits - 1));
    }
  }
}

}  // namespace
}  // namespace octopir::testing
