// The exchanges and the handling of failures, on data whose result is plain arithmetic.
#include "engine/exchange.hpp"

#include "base/pages.hpp"
#include "schemes/registry.hpp"
#include "tests/mpi/harness.hpp"

namespace octopir::test {
namespace {

/// Its custom exchange keeps the larger byte.
class Maximum : public Computation, public HasCustomExchange {
  void combine(u64 /*stage*/, u64 /*query*/, ByteView from, ByteSpan into) const override {
    EXPECT_EQ(from.size() % 24, 0U) << "an element was cut";
    std::ranges::transform(from, into, into.begin(), [](u8 a, u8 b) { return std::max(a, b); });
  }
};

Bytes combined(Exchange kind, Bytes into, const Bytes& from) {
  for (u64 i = 0, carry = 0; i < into.size(); ++i) {
    const u64 sum = into[i] + from[i] + (i % (kind == Exchange::sum_u32 ? 4 : 8) == 0 ? 0 : carry);
    carry = sum >> 8;
    into[i] = kind == Exchange::bit_xor  ? into[i] ^ from[i]
              : kind == Exchange::custom ? std::max(into[i], from[i])
                                         : sum;
  }
  return into;
}

void check_exchange(Exchange kind, const Stage& next, u64 batch) {
  const Ranks& ranks = world().ranks;
  const u64 size = next.input_bytes();
  const Profile profile{
      .stages = {{.rows = ranks.size(), .exchange = kind, .element_bytes = 24}, next}};
  Parts outputs;
  Parts wholes;
  for (u64 q = 0; q < batch; ++q) {
    const auto made_by = [&](u64 rank) { return seeded_bytes(100 * q + rank, size); };
    wholes.push_back(made_by(0));
    if (kind == Exchange::concatenate) {  // uneven shares, with none for the last rank
      const Range mine = Range{0, size}.part(ranks.rank(), std::max<u64>(1, ranks.size() - 1));
      outputs.push_back(mine.begin >= size
                            ? Bytes{}
                            : copy_of(ByteView(wholes[q]).subspan(mine.begin, mine.size())));
      continue;
    }
    for (u64 r = 1; r < ranks.size(); ++r) wholes[q] = combined(kind, wholes[q], made_by(r));
    outputs.push_back(made_by(ranks.rank()));
  }

  Exchanger exchanger(ranks, profile.stages, 0, {ranks.size(), 1});
  routing::Scratch scratch;
  Trouble trouble;
  const Maximum maximum;
  const Parts& inputs = exchanger.run(batch, &maximum, outputs, scratch, trouble);
  EXPECT_FALSE(trouble.any());
  const Range rows = rows_of(next, ranks.rank(), ranks.size());
  if (rows.empty()) return;
  const Range need = next.shared_input ? Range{0, size} : rows.times(next.row_bytes);
  for (u64 q = 0; q < batch; ++q) {
    EXPECT_TRUE(inputs[q] == copy_of(ByteView(wholes[q]).subspan(need.begin, need.size())))
        << "exchange " << static_cast<int>(kind) << " to " << next.rows << " rows, query " << q;
  }
}

constexpr std::array kKinds{Exchange::bit_xor, Exchange::sum_u32, Exchange::sum_u64,
                            Exchange::custom, Exchange::concatenate};

TEST(Exchanges, GiveEachRankItsRowsOfTheCombinedOutput) {
  for (const Exchange kind : kKinds) {
    for (const u64 rows : {1, 2, 7}) {
      check_exchange(kind, {.rows = rows, .row_bytes = 4800}, 3);
      check_exchange(kind, {.rows = rows, .row_bytes = 4800, .shared_input = true}, 3);
    }
    check_exchange(kind, {.rows = 2, .row_bytes = 72000, .shared_input = true}, 2);  // scattered
  }
}

TEST(Exchanges, CarryMessagesOfSeveralPieces) {
  if (world().ranks.size() != 2) GTEST_SKIP() << "runs on two ranks";
  for (const Exchange kind : kKinds) {
    check_exchange(kind, {.rows = 2, .row_bytes = 6 * kMiB, .shared_input = true}, 1);
    check_exchange(kind, {.rows = 3, .row_bytes = 3 * kMiB / 2}, 2);
  }
}

TEST(Exchanges, CarryMoreThanFourGibibytes) {
  const Ranks& ranks = world().ranks;
  if (ranks.size() != 2 || !full_run()) GTEST_SKIP() << "runs on two ranks, with OCTOPIR_FULL";
  if (ranks.collect(world().memory_bytes).front() < 6 * kGiB) GTEST_SKIP() << "needs 12 GiB";
  const Pages memory(4 * kGiB + 8);
  u8& last = memory.bytes().back();

  last = ranks.leads() ? 0b011 : 0;
  ranks.broadcast(memory.bytes());
  EXPECT_EQ(last, 0b011);

  if (!ranks.leads()) last = 0b110;
  ranks.xor_to_leader(memory.bytes());
  if (ranks.leads()) {
    ranks.transfer(std::array{Outgoing{1, memory.bytes()}}, {});
  } else {
    ranks.transfer({}, std::array{Incoming{0, memory.bytes()}});
  }
  EXPECT_EQ(last, 0b101);
}

auto is_error(Status status, const std::string& message) {
  return testing::Throws<SharedError>(
      testing::AllOf(testing::Property(&Error::status, status),
                     testing::Property(&Error::what, testing::HasSubstr(message))));
}

TEST(Failures, TheLowestFailingRankSpeaksForAll) {
  const Ranks& ranks = world().ranks;
  for (u64 first = 0; first < ranks.size(); ++first) {
    const auto work = [&] {
      if (ranks.rank() >= first) fail(Status::bad_reply, "from {}", ranks.rank());
    };
    EXPECT_THAT([&] { ranks.agree(work); },
                is_error(Status::bad_reply, fmt::format("from {}", first)));
  }
}

/// Cannot be read again on the last rank, as if its disk had gone.
class FailingDatabase : public MemoryDatabase {
  using MemoryDatabase::MemoryDatabase;
  void reload(u64 offset, ByteSpan out) const override {
    if (world().ranks.rank() + 1 == world().ranks.size() && ++reads_ == 2) {
      fail(Status::environment, "the disk has gone");
    }
    load(offset, out);
  }
  mutable u64 reads_ = 0;
};

TEST(Failures, OneRankFailingInMidScanFailsEveryGroupAndTheyCanGoOn) {
  const FailingDatabase database(seeded_bytes(1, 256 * 32 * kKiB), 32 * kKiB);
  const Scheme scheme = make_scheme({256, 32 * kKiB}, settings_from("scheme.name = 'chor'"));
  const Deployment deployment(world().ranks, scheme, database, {.resources = {256 * kKiB}});
  const Query query{Bytes(scheme.profile.query_bytes)};
  const auto ask = [&] { return deployment.ask(1, {{query}, {query}}); };
  EXPECT_THAT(ask, is_error(Status::environment, "the disk has gone"));
  EXPECT_EQ(ask().replies.size(), world().ranks.leads() ? 1U : 0U);
}

TEST(Failures, AQueryOfTheWrongSizeIsRefused) {
  const MemoryDatabase database(seeded_bytes(1, 64), 8);
  const Scheme scheme = make_scheme({8, 8}, settings_from("scheme.name = 'chor'"));
  const Deployment deployment(world().ranks, scheme, database, {.resources = {kGiB}});
  const Query query{Bytes(scheme.profile.query_bytes + 1)};
  EXPECT_THAT(([&] {
                deployment.ask(1, {{query}, {query}});
              }),
              is_error(Status::bad_input, "a query for server 0"));
}

}  // namespace
}  // namespace octopir::test
