// bgn's curve, pairing and messages, against the textbook's.
#include "fixture.hpp"
#include "schemes/bgn/server/pairing.hpp"
#include "schemes/bgn/torus.hpp"
#include "textbook.hpp"

namespace octopir::test {
namespace {

using Pair = Textbook::Pair;
using Pairs = std::vector<Pair>;

const Pair kOne{1, 0};

Integer prime_after(const Integer& value) {
  Integer prime;
  mpz_nextprime(prime.get_mpz_t(), value.get_mpz_t());
  return prime;
}

/// The first curve that has a subgroup of order q1 q2.
struct Group : Textbook {
  Group(Integer first, Integer second) : q1(std::move(first)), q2(std::move(second)) {
    order = q1 * q2;
    p = 4 * order - 1;
    while (!is_prime(p)) p += 4 * order;
  }

  explicit Group(u64 bytes)
      : Group(prime_after(seeded_integer(1, bytes / 2)),
              prime_after(seeded_integer(2, bytes / 2))) {}

  /// A seeded point whose order divides `divisor`.
  Pair point(u64 seed, const Integer& divisor) const {
    for (Integer x = seeded_integer(seed, 200) % p;; ++x) {
      if (const Point found = multiple(at(x), (p + 1) / divisor)) return *found;
    }
  }

  /// By the code under test, row by row, with the final power that it leaves out.
  Pairs pair(const Pairs& rows, const Pairs& columns) const {
    const auto points = [](const Pairs& pairs) {
      std::vector<bgn::Point> all;
      for (const auto& [x, y] : pairs) all.push_back({x, y});
      return all;
    };
    const bgn::Field field(p);
    const auto limbs = bgn::Pairing(field, order, points(columns))(points(rows));
    Pairs values;
    for (const auto& [re, im] : bgn::ComplexRing(field).leave(limbs))
      values.push_back(final_power({re, im}));
    return values;
  }

  Integer q1;
  Integer q2;
};

TEST(Bgn, TheLadderMultipliesAsChordsAndTangentsDo) {
  const Group group(16);
  Pairs points;
  Integers xs;
  for (u64 seed = 0; seed < 9; ++seed) {
    points.push_back(group.point(seed, seed < 6 ? group.order : group.q1));
    xs.push_back(points.back().first);
  }
  for (const Integer& scalar :
       Integers{1, 2, 255, 256, group.q1, group.order - 1, group.order, seeded_integer(3, 30)}) {
    Integers expected;
    for (const Pair& point : points)
      expected.push_back(group.multiple(point, scalar).value_or(Pair{group.p, 0}).first);
    on_every_isa(
        [&] { EXPECT_EQ(multiples(bgn::Field(group.p), xs, scalar), expected) << scalar; });
  }
}

/// More rows and columns than any kernel has lanes.
TEST(Bgn, ThePairingIsTheTextbooks) {
  for (const u64 bytes : {8, 26}) {
    const Group group(bytes);
    Pairs points;
    for (u64 seed = 0; seed < 9; ++seed) points.push_back(group.point(seed, group.order));
    points[4] = group.point(4, group.q1);
    Pairs expected;
    for (const Pair& row : points) {
      for (const Pair& column : points) expected.push_back(group.pairing(row, column));
    }
    on_every_isa([&] { EXPECT_TRUE(group.pair(points, points) == expected) << bytes; });
  }
}

TEST(Bgn, ThePairingIsBilinearSymmetricAndOfFullOrder) {
  const Group group(full_run() ? 128 : 32);
  const Pair g = group.point(1, group.order);
  const Pair base = group.pair({g}, {g})[0];
  EXPECT_EQ(group.power(base, group.order), kOne);
  EXPECT_NE(group.power(base, group.q1), kOne);
  EXPECT_NE(group.power(base, group.q2), kOne);

  // The last two scalars give the subgroups, which pair to 1.
  const Integers scalars{1, 2, group.order - 1, seeded_integer(5, 40), group.q1, group.q2};
  Pairs points;
  for (const Integer& scalar : scalars) points.push_back(group.multiple(g, scalar).value());
  const Pairs values = group.pair(points, points);
  for (u64 i = 0; i < values.size(); ++i) {
    const Integer product = scalars[i / scalars.size()] * scalars[i % scalars.size()];
    EXPECT_EQ(values[i], group.power(base, product)) << i;
  }
}

TEST(Bgn, APointOfSmallOrderIsRefused) {
  const Group group(5, (Integer(1) << 89) - 1);  // the first step of 5 (2^89 - 1) makes 5 times it
  const auto pair = [&] { group.pair({group.point(1, 5)}, {group.point(2, group.order)}); };
  EXPECT_THAT(pair, fails(Status::bad_input, "small order"));
}

TEST(Bgn, AMessageHoldsEveryElementOfTheTorus) {
  const bgn::Field field(Group(8).p);
  const std::vector<bgn::Complex> values{{5, 0}, {0, 7}, {3, 12}};
  Bytes message(3 * 10);
  write_elements(field, values, message);
  EXPECT_EQ(integers_of(message, 10), (Integers{0, field.p(), 4}));
  const bgn::Complex i = read_element(field, ByteView(message).subspan(10, 10));
  EXPECT_EQ(Pair(i.re, i.im), Pair(0, 1));
}

/// 3 x 3 cells of two items, each of two digits. The last cell is half empty.
class BgnQuery : public testing::Test {
 protected:
  static constexpr u64 kElementBytes = 34;
  static constexpr Blocks kBlocks{17, 4};

  BgnQuery() {
    curve.order = key.n;
    curve.p = bigint::integer_of(ByteView(query).subspan(32, 2)) * key.n - 1;
    for (const Integer& x : integers_of(ByteView(query).subspan(kElementBytes), kElementBytes))
      points.push_back(curve.at(x).value());
  }

  void expect_refused(u64 field, const Integer& value, const std::string& words) {
    lookup.query() = with_field(query, kElementBytes, field, value);
    EXPECT_THAT([&] { lookup.answer(payload); }, fails(Status::bad_input, words));
  }

  Scheme scheme = scheme_named("bgn", kBlocks, {{"modulus_bits", 256}, {"side", 3}});
  Bytes payload = seeded_bytes(1, kBlocks.total_bytes());
  Lookup lookup{scheme, 11};  // row 1, column 2
  Bytes query = lookup.query();
  bigint::Factors key = bigint::Factors::load(lookup.request.secret, 32, 2);
  Textbook curve;
  Pairs points;
};

TEST_F(BgnQuery, OnlyTheWantedRowAndColumnLeaveTheSubgroup) {
  EXPECT_TRUE(is_prime(key.p) && is_prime(key.q) && is_prime(curve.p));
  for (Integer less = curve.p - 4 * key.n; less > 0; less -= 4 * key.n)
    EXPECT_FALSE(is_prime(less));
  ASSERT_EQ(points.size(), 6);
  for (u64 i = 0; i < points.size(); ++i) {
    EXPECT_FALSE(curve.multiple(points[i], key.n));
    EXPECT_TRUE(curve.multiple(points[i], key.q));
    EXPECT_EQ(curve.multiple(points[i], key.p).has_value(), i == 1 || i == 3 + 2) << i;
  }
}

TEST_F(BgnQuery, AReplyIsTheProductOfThePairingsToTheDigits) {
  Integers digits = integers_of(payload, 2);
  digits.resize(9 * 4);
  Pairs expected(4 + 1, kOne);
  for (u64 cell = 0; cell < 9; ++cell) {
    const Pair pairing = curve.pairing(points[cell / 3], points[3 + cell % 3]);
    for (u64 k = 0; k < expected.size(); ++k)
      expected[k] =
          curve.product(expected[k], curve.power(pairing, k < 4 ? digits[4 * cell + k] : 1));
  }
  on_every_isa([&] {
    Pairs reply;
    for (const Integer& slope : integers_of(lookup.answer(payload), kElementBytes))
      reply.push_back(curve.final_power({1, slope}));
    EXPECT_EQ(reply, expected);
  });
}

TEST_F(BgnQuery, TheServerRefusesPointsOutsideTheGroup) {
  expect_refused(6, curve.p - points[5].first, "not on its curve");
  expect_refused(6, curve.p, "not on its curve");
  expect_refused(1, 0, "not on its curve");
  expect_refused(1, curve.sum(points[0], Pair{0, 0}).value().first, "does not divide N");
  for (const Integer& cofactor : Integers{0, 1, 6, (curve.p + 1) / key.n - 4})
    expect_refused(0, key.n + (cofactor << 256), "does not give a prime");
}

TEST_F(BgnQuery, TheClientRefusesAReplyWithOneElementChanged) {
  const Bytes reply = lookup.answer(payload);
  for (const u64 field : {2, 3, 4}) {
    for (const Integer& wrong : Integers{12345, curve.p + 1}) {
      EXPECT_THAT([&] { lookup.decode(with_field(reply, kElementBytes, field, wrong)); },
                  fails(Status::bad_reply, "does not decrypt"));
    }
  }
}

}  // namespace
}  // namespace octopir::test
