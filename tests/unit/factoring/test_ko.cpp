// ko against its definition, on GMP's integers.
#include "fixture.hpp"
#include "kernels/subsets/probe.hpp"

namespace octopir::test {
namespace {

constexpr u64 kModulusBytes = 32;

Scheme ko(Blocks blocks, std::int64_t columns) {
  return scheme_named("ko", blocks, {{"modulus_bits", 8 * kModulusBytes}, {"columns", columns}});
}

int jacobi(const Integer& value, const Integer& modulus) {
  return mpz_jacobi(value.get_mpz_t(), modulus.get_mpz_t());
}

/// One product for each bit that is set.
Integers products_by_definition(const Integers& query, ByteView payload, u64 rows) {
  Integers products(rows, 1);
  for (u64 bit = 0; bit < 8 * payload.size(); ++bit) {
    Integer& product = products[bit % rows];
    if ((payload[bit / 8] >> bit % 8 & 1) != 0)
      product = product * query[1 + bit / rows] % query[0];
  }
  return products;
}

TEST(Ko, TheKernelMatchesItsTwin) {
  u64 cases = 0;
  for (const kernels::Check& check : kernels::subsets_probe().check()) {
    EXPECT_EQ(check.failure, "") << check.variant;
    cases += check.cases;
  }
  EXPECT_GT(cases, 0);
}

/// The last shape has more columns than enter Montgomery's form at one time.
TEST(Ko, AReplyIsTheProductOfEachRowsResidues) {
  for (const auto& [blocks, columns] :
       {std::pair{Blocks{1, 1}, 1}, {{100, 7}, 34}, {{90, 130}, 90}, {{2100, 1}, 2100}}) {
    const Scheme scheme = ko(blocks, columns);
    const Bytes payload = seeded_bytes(columns, blocks.total_bytes());
    Lookup lookup(scheme, 0);
    const Integers expected =
        products_by_definition(integers_of(lookup.query(), kModulusBytes), payload,
                               count_named(scheme.profile.parameters, "rows"));
    on_every_isa(
        [&] { EXPECT_TRUE(integers_of(lookup.answer(payload), kModulusBytes) == expected); });
  }
}

/// A symbol of -1 modulo N, which the server can compute, would give the column away.
TEST(Ko, OnlyTheFactorsTellTheWantedColumnFromTheOthers) {
  const Scheme scheme = ko({60, 1}, 20);
  for (const u64 block : {0, 31, 59}) {
    Lookup lookup(scheme, block);
    const auto key = bigint::Factors::load(lookup.request.secret, kModulusBytes);
    const Integers query = integers_of(lookup.query(), kModulusBytes);
    EXPECT_TRUE(is_prime(key.p) && is_prime(key.q) && key.p != key.q);
    EXPECT_EQ(query[0], key.p * key.q);
    for (u64 column = 0; column < 20; ++column) {
      EXPECT_EQ(jacobi(query[1 + column], key.n), 1);
      EXPECT_EQ(jacobi(query[1 + column], key.p), column == block / 3 ? -1 : 1);
    }
  }
}

TEST(Ko, TheDefaultMatrixHasTheShortestMessages) {
  const auto traffic = [](const Scheme& scheme) {
    return scheme.profile.query_bytes + scheme.profile.reply_bytes;
  };
  for (const Blocks blocks : {Blocks{500, 1}, Blocks{777, 3}, Blocks{40, 100}}) {
    const u64 chosen = traffic(scheme_named("ko", blocks, {{"modulus_bits", 8 * kModulusBytes}}));
    for (u64 columns = 1; columns <= blocks.count; ++columns)
      ASSERT_LE(chosen, traffic(ko(blocks, static_cast<std::int64_t>(columns)))) << columns;
  }
}

TEST(Ko, RefusesResiduesThatNeitherHalfCanHaveMade) {
  const Scheme scheme = ko({6, 1}, 6);
  const Bytes payload = seeded_bytes(1, 6);
  Lookup lookup(scheme, 2);
  const auto key = bigint::Factors::load(lookup.request.secret, kModulusBytes);
  const Bytes query = lookup.query();
  const Bytes reply = lookup.answer(payload);

  Integer odd_one = 2;
  while (jacobi(odd_one, key.n) != -1) ++odd_one;
  for (const Integer& wrong : Integers{0, key.p, key.n + 1, odd_one}) {
    EXPECT_THAT([&] { lookup.decode(with_field(reply, kModulusBytes, 5, wrong)); },
                fails(Status::bad_reply, "not made of this query's residues"));
  }
  for (const Integer& wrong : Integers{0, key.q, key.n + 1}) {
    lookup.query() = with_field(query, kModulusBytes, 6, wrong);
    EXPECT_THAT([&] { lookup.answer(payload); }, fails(Status::bad_input, "outside the group"));
  }
}

}  // namespace
}  // namespace octopir::test
