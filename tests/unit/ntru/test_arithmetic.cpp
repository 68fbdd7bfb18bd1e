// The kernels, the ring and the slots, against NTL.
#include <NTL/GF2XFactoring.h>

#include "fixture.hpp"
#include "kernels/ntt/probe.hpp"
#include "ntl.hpp"
#include "schemes/ntru/cipher.hpp"
#include "schemes/ntru/inverse.hpp"
#include "schemes/ntru/slots.hpp"
#include "schemes/ntru/wire.hpp"

namespace octopir::ntru {
namespace {

using NTL::conv;
using NTL::GF2X;
using NTL::ZZ;
using NTL::ZZ_pX;
using NTL::ZZX;

TEST(Kernels, MatchTheirReferences) {
  for (const kernels::Check& check : kernels::ntt_probe().check()) {
    EXPECT_EQ(check.failure, "") << check.kernel << " " << check.variant;
    EXPECT_TRUE(check.cases > 0 || check.variant != "portable");
  }
}

TEST(Kernels, TheReferenceTransformEvaluatesAtOddPowersOfTheRoot) {
  for (const u32 prime : {12289U, 1073479681U, 4294955009U}) {
    const NTL::zz_pPush field(prime);
    const kernels::Ntt ntt(prime, 256);
    const NTL::zz_p root(ntt.root());
    ASSERT_EQ(power(root, 256), -1);
    NTL::SetSeed(ZZ(prime));
    const NTL::zz_pX a = NTL::random_zz_pX(256);
    std::vector<u32> words(256);
    for (long i = 0; i < 256; ++i) words[i] = static_cast<u32>(rep(coeff(a, i)));
    words = kernels::ntt_reference(words, ntt.root(), prime);
    for (long i = 0; i < 256; ++i) {
      long reversed = 0;
      for (long bit = 0; bit < 8; ++bit) reversed |= (i >> bit & 1) << (7 - bit);
      ASSERT_EQ(words[i], rep(eval(a, power(root, 2 * reversed + 1)))) << prime << " at " << i;
    }
  }
}

TEST(Kernels, RefuseATransformThatDoesNotExist) {
  EXPECT_THROW(kernels::Ntt(12289, 4096), std::invalid_argument);
  EXPECT_THROW(kernels::Ntt(12289, 768), std::invalid_argument);
  EXPECT_THROW(kernels::Ntt(12289, 128), std::invalid_argument);
}

class EachSet : public testing::TestWithParam<u64> {
 protected:
  /// Every prime is handled alike, so the largest set may save time by checking a few.
  u64 level() const { return set.depth == 5 && !full_run() ? set.primes.size() - 3 : 0; }

  const ParameterSet& set = set_of(GetParam());
  const Ring& ring = Ring::of(set);
};
INSTANTIATE_TEST_SUITE_P(Depth, EachSet, testing::Values(3, 4, 5),
                         testing::PrintToStringParamName());

TEST_P(EachSet, HasSuitablePrimes) {
  EXPECT_EQ(deg(cyclotomic(set)), set.degree);
  for (u64 j = 0; j < set.primes.size(); ++j) {
    EXPECT_TRUE(NTL::ProbPrime(set.primes[j]));
    EXPECT_TRUE(j == 0 || set.primes[j] < set.primes[j - 1]) << "a switch needs a smaller divisor";
    EXPECT_TRUE(j < set.primes_at(set.depth) || set.primes[j] >> (kCutBits - 1) == 1);
  }
}

TEST_P(EachSet, MultipliesAsNtlDoes) {
  const Poly a = random_poly(set, level(), 1);
  const Poly b = random_poly(set, level(), 2);
  const NTL::ZZ_pPush q(modulus_of(set, a.primes()));
  const auto in_ntl = [&](const Poly& x) { return conv<ZZ_pX>(integers_of(set, x)); };
  const ZZ_pX expected = MulMod(in_ntl(a), in_ntl(b), conv<ZZ_pX>(cyclotomic(set)));
  EXPECT_TRUE(in_ntl(ring.product(a, b)) == expected);
  EXPECT_TRUE(in_ntl(ring.product(ring.transform(a), ring.transform(b))) == expected);
}

TEST_P(EachSet, Inverts) {
  Poly a = random_poly(set, level(), 1);
  EXPECT_TRUE(IsOne(integers_of(set, ring.product(a, inverse_of(ring, a).value()))));
  std::fill_n(a[1], set.degree, 0);
  EXPECT_FALSE(inverse_of(ring, a));
}

TEST_P(EachSet, SwitchesToTheNearestValueOfTheSameParity) {
  Poly a = random_poly(set, level(), 1);
  const long dropped = set.primes[a.primes() - 1];
  const ZZX before = integers_of(set, a);
  const ZZX after = integers_of(set, ring.switched(std::move(a)));
  for (long i = 0; i < static_cast<long>(set.degree); ++i) {
    const ZZ error = coeff(after, i) * dropped - coeff(before, i);
    ASSERT_TRUE(abs(error) < dropped && !IsOdd(error)) << i;
  }
}

TEST_P(EachSet, MeasuresMagnitudesAsNtlDoes) {
  const Keys keys = generate_keys(ring);
  for (const u64 power : {u64{1}, u64{5}, set.leaves()}) {
    const Poly a = key_power(ring, keys.f, power, set.depth);
    ZZ largest;
    for (const ZZ& c : integers_of(set, a).rep) largest = std::max(largest, abs(c));
    EXPECT_NEAR(magnitude_bits(ring, a), log(largest) / std::log(2), 0.01) << power;
  }
}

TEST_P(EachSet, PacksAndUnpacks) {
  const Poly a = random_poly(set, level(), 1);
  Bytes bytes(ciphertext_bytes(set, level()));
  pack(set, a, bytes);
  EXPECT_TRUE(integers_of(set, unpack(set, level(), bytes).value()) == integers_of(set, a));
  std::fill(bytes.end() - 8, bytes.end(), 0xFF);
  EXPECT_FALSE(unpack(set, level(), bytes));
}

TEST_P(EachSet, HasSlotsThatMultiplyApart) {
  const Slots& slots = Slots::of(set);
  const auto size = static_cast<long>(set.plaintext_bytes());
  Bytes bits = seeded_bytes(1, set.slots());
  for (u8& bit : bits) bit &= 1;
  Bytes plaintext(set.plaintext_bytes());
  slots.encode(bits, plaintext);

  const u32 element = (1U << (set.slot_bits - 1)) + 0x35;
  const u64 element_word = element;
  const GF2X product = NTL::GF2XFromBytes(plaintext.data(), size) *
                       NTL::GF2XFromBytes(bytes_of(element_word).data(), 8) %
                       conv<GF2X>(cyclotomic(set));
  BytesFromGF2X(plaintext.data(), product, size);
  const std::vector<u32> values = slots.decode(plaintext, set.slots());
  for (u64 s = 0; s < set.slots(); ++s) ASSERT_EQ(values[s], bits[s] * element) << s;
}

TEST(Slots, AreTheRemaindersByNtlsFactorsInOrder) {
  const ParameterSet& set = set_of(3);
  const auto word_of = [](const GF2X& a) {
    u32 word = 0;
    BytesFromGF2X(reinterpret_cast<u8*>(&word), a, sizeof word);
    return word;
  };
  const Bytes plaintext = seeded_bytes(1, set.plaintext_bytes());
  const GF2X whole = NTL::GF2XFromBytes(plaintext.data(), static_cast<long>(plaintext.size()));
  std::map<u32, u32> remainders;
  for (const GF2X& factor : SFCanZass(conv<GF2X>(cyclotomic(set)))) {
    remainders[word_of(factor)] = word_of(whole % factor);
  }
  std::vector<u32> expected;
  for (const auto& [factor, remainder] : remainders) expected.push_back(remainder);
  EXPECT_EQ(Slots::of(set).decode(plaintext, set.slots()), expected);
}

}  // namespace
}  // namespace octopir::ntru
