// inspire's packing, against the schoolbook's arithmetic.
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/server/prepare.hpp"
#include "schemes/inspire/server/square.hpp"
#include "tests/unit/lwe/fixture.hpp"

namespace octopir::inspire {
namespace {

using namespace lwe;

constexpr u64 kDimension = 256;

Square arbitrary_square(const Ring& ring) {
  Square square(ring);
  for (u64 i = 0; i < kDimension; ++i) ring.expand(square.row(i), "test", i);
  return square;
}

/// The sum over g of a_g s(x^g).
Polynomial apply_automorphisms(const Ring& ring, Square& square, const Polynomial& s) {
  Polynomial sum(kDimension);
  for (u64 power = 1; power < 2 * kDimension; power += 2) {
    const Polynomial a = coefficients_of(ring, square.row_for(power));
    for (u64 i = 0; i < kDimension; ++i) {
      if (s[i] != 0) add_term(sum, s[i], i * power, a);
    }
  }
  return sum;
}

TEST(Digits, AreCentredAndLeaveOnlyTheRemainder) {
  const Bytes random = test::seeded_bytes(1, 400'000);
  Polynomial residues{0, 1, 362, 363, kQ / 2, kQ / 2 + 1, kQ - 363, kQ - 1};
  for (const u32 word : words_in(random)) residues.push_back(word % kQ);
  Spread spread;
  for (const u32 residue : residues) {
    std::int64_t remainder = static_cast<std::int32_t>(centred(residue));
    for (u64 j = 0; j < kDigits; ++j) {
      const std::int32_t digit = digits_of(residue)[j];
      ASSERT_LE(std::abs(digit), 90) << residue;
      remainder -= std::int64_t{digit} * kPlaces[j];
      spread.add(static_cast<u32>(digit));
    }
    ASSERT_LE(std::abs(remainder), 362) << residue;
  }
  EXPECT_NEAR(spread.mean(), 0, 0.3);
}

TEST(Square, AggregationKeepsEachColumnsInnerProduct) {
  const Ring ring(kDimension);
  Square square = arbitrary_square(ring);
  Polynomial s = public_polynomial(ring, "test key", 0);
  for (u64 i = 0; i < kDimension; ++i) s[i] *= i % 17 == 0 ? 1 : 0;
  Polynomial expected;
  for (u64 c = 0; c < kDimension; ++c) {
    expected.push_back(inner_product(coefficients_of(ring, square.row(c)), s));
  }
  square.aggregate();
  EXPECT_EQ(apply_automorphisms(ring, square, s), expected);
}

TEST(Square, TheTableHasTheImageOfEachPowerOfX) {
  const Ring ring(kDimension);
  Square square = arbitrary_square(ring);
  Square table = square;
  table.tabulate();
  for (const u64 i : {0, 1, 2, 77, 128, 255}) {
    Polynomial monomial(kDimension);
    monomial[i] = 1;
    EXPECT_THAT(apply_automorphisms(ring, square, monomial),
                testing::ElementsAreArray(table.row(i)));
  }
}

/// Without its errors, a key polynomial would give the key away.
TEST(Switches, EncryptTheKeysImagesWithErrorsOfTheStatedDeviation) {
  const Ring ring(kDimension);
  const Served served(inspire_type(), Bytes(900, 1), 9, {{"dimension", kDimension}});
  const Request request = served.query(5);
  const Polynomial s = coefficients_of(ring, words_in(request.secret.reveal()).first(kDimension));
  WordView words = words_in(request.queries[0].bytes).last(2 * kDigits * kDimension);
  for (const Switch& which : {kTurn, kFlip}) {
    for (u64 j = 0; j < kDigits; ++j, words = words.subspan(kDimension)) {
      Polynomial rest(kDimension);
      for (u64 i = 0; i < kDimension; ++i) rest[i] = unscaled(words[i]);
      add_term(rest, kPlaces[j], 0, s, which.power);
      const Polynomial mask = public_polynomial(ring, which.use, j);
      for (u64 i = 0; i < kDimension; ++i) add_term(rest, s[i], kDimension + i, mask);
      Spread errors;
      for (const u32 error : rest) errors.add(centred(error));
      EXPECT_NEAR(std::sqrt(errors.variance()), 3.2, 1) << which.use << ' ' << j;
    }
  }
}

TEST(Packing, ServesDatabasesWithNoRandomnessOfTheirOwn) {
  for (const u8 byte : {0, 1, 255}) {
    const Served served(inspire_type(), Bytes(600 * 512, byte), 512, {{"dimension", kDimension}});
    EXPECT_EQ(served.fetch(599), served.block(599));
  }
}

/// Every term is fitted so that it is the constant with the lowest digit 90 when its turn comes.
TEST(Packing, RefusesAHintWhoseDigitsAllPullOneWay) {
  const u64 d = 512;
  const Ring ring(d);
  Polynomial added(d);
  ring.expand(added, kTurn.use, 0);
  ring.scale(added, added, 90);
  Square square(ring);
  for (u64 power = 1, k = 0; k < d / 2; ++k, power *= kTurn.power) {
    for (const u64 g : {power, 0 - power}) {
      const Words term = square.row_for(g);
      if (k + 1 < d / 2) ring.substitute(term, added, g);
      ring.subtract(term, Polynomial(d, 90 * kPlaces[0]), term);
    }
  }
  square.tabulate();
  Polynomial hint(d * d);
  for (u64 c = 0; c < d; ++c) {
    for (u64 i = 0; i < d; ++i) hint[c * d + i] = square.row(i)[c];
    ring.forward(Words(hint).subspan(c * d, d));
  }
  Bytes prepared(PreparedRing{d}.bytes());
  EXPECT_THAT(refusal_of([&] { prepare(ring, hint, prepared); }),
              testing::HasSubstr("fitted to the public matrix"));
}

}  // namespace
}  // namespace octopir::inspire
