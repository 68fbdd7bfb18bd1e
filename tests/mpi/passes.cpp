// Batch after batch on one server, against a whole server in one process.
#include "schemes/registry.hpp"
#include "tests/mpi/harness.hpp"
#include "tests/support/local.hpp"

namespace octopir::test {
namespace {

Scheme scheme_with(Blocks blocks, const std::string& options) {
  return make_scheme(blocks, settings_from(fmt::format("scheme = {{{}}}", options)));
}

/// These schemes take any bytes for a query.
std::vector<Query> seeded_batch(const Scheme& scheme, u64 count) {
  std::vector<Query> batch;
  for (u64 q = 0; q < count && world().ranks.leads(); ++q) {
    batch.push_back({seeded_bytes(10 * count + q, scheme.profile.query_bytes)});
  }
  return batch;
}

void expect_local_replies(const Answer& answer, const Scheme& scheme, std::span<const Query> batch,
                          const MemoryDatabase& database) {
  ASSERT_EQ(answer.replies.size(), batch.size());
  if (batch.empty()) return;
  const std::vector<Reply> local = answer_locally(scheme, batch, database.payload());
  for (u64 q = 0; q < batch.size(); ++q)
    EXPECT_TRUE(answer.replies[q].bytes == local[q].bytes) << q;
}

TEST(Passes, BandsOfColumnsGiveTheSameHintAndReplies) {
  const Ranks& ranks = world().ranks;
  const u64 row = 512 * ranks.size();
  // The last band is short, and with the longer blocks a query has two pieces.
  for (const Blocks blocks : {Blocks{61, row - 3}, Blocks{30, 2 * row}}) {
    for (const std::string name : {"simplepir", "inspire"}) {
      SCOPED_TRACE(fmt::format("{} on blocks of {}", name, blocks.bytes));
      const MemoryDatabase database(seeded_bytes(2, blocks.total_bytes()), blocks.bytes);
      const Scheme scheme = scheme_with(
          blocks, fmt::format("name='{}', dimension=256, insecure=true, row_bytes={}", name, row));
      const bool splits = name == "inspire" || blocks.bytes < row;
      EXPECT_EQ(best_split(scheme.profile, ranks.size()).column_bands, splits ? ranks.size() : 1);

      const Answerer answerer(ranks, scheme, database, {.memory_bytes = kGiB});
      const Bytes hint = answerer.compute_hint();
      EXPECT_TRUE(!ranks.leads() || hint == hint_locally(scheme, database.payload()));
      const std::vector<Query> batch = seeded_batch(scheme, 3);
      expect_local_replies(answerer.answer(batch), scheme, batch, database);
    }
  }
}

TEST(Passes, TheNextBatchTravelsDuringAScan) {
  const Blocks blocks{1000, 40};
  const MemoryDatabase database(seeded_bytes(3, blocks.total_bytes()), blocks.bytes);
  const Scheme scheme = scheme_with(blocks, "name='chor'");
  const std::array batches{seeded_batch(scheme, 2), seeded_batch(scheme, 5),
                           seeded_batch(scheme, 1)};
  for (const Ranks& ranks : {world().ranks, world().ranks.spinning()}) {
    const Answerer answerer(ranks, scheme, database, {.memory_bytes = kGiB});
    const Profile& form = scheme.profile;
    expect_local_replies(answerer.answer(batches[0], form, batches[1]), scheme, batches[0],
                         database);
    expect_local_replies(answerer.answer_next(form, batches[2]), scheme, batches[1], database);
    expect_local_replies(answerer.answer_next(form), scheme, batches[2], database);
    EXPECT_TRUE(answerer.answer_next(form).replies.empty());
  }
}

/// Streams, and fails on one rank for as long as it is told to.
class LostDisk : public MemoryDatabase {
 public:
  using MemoryDatabase::MemoryDatabase;
  void reload(u64 offset, ByteSpan out) const override {
    if (fails) fail(Status::environment, "the disk of rank {} has gone", world().ranks.rank());
    load(offset, out);
  }
  bool fails = false;
};

TEST(Passes, AFailureTravelsInTheExchangesAndSparesTheNextBatch) {
  const Ranks ranks = world().ranks.spinning();
  const Blocks blocks{200, 256};
  LostDisk database(seeded_bytes(4, blocks.total_bytes()), blocks.bytes);
  const Scheme scheme =
      scheme_with(blocks, "name='simplepir', dimension=256, insecure=true, row_bytes=256");
  const Answerer answerer(ranks, scheme, database, {.memory_bytes = 4 * kKiB});
  const std::vector<Query> batch = seeded_batch(scheme, 2);
  answerer.answer(batch);  // which finds the routes, and agrees after each stage

  for (u64 r = 0; r < ranks.size(); ++r) {
    database.fails = ranks.rank() == r;
    EXPECT_THAT([&] { answerer.answer(batch, scheme.profile, batch); },
                testing::ThrowsMessage<SharedError>(
                    testing::HasSubstr(fmt::format("the disk of rank {} ", r))));
    database.fails = false;
    expect_local_replies(answerer.answer_next(scheme.profile), scheme, batch, database);
  }
  const std::vector<Query> misfit{{Bytes(scheme.profile.query_bytes - 1)}};
  EXPECT_THAT([&] { answerer.answer(misfit); },
              testing::ThrowsMessage<SharedError>(testing::HasSubstr("a query has")));
}

}  // namespace
}  // namespace octopir::test
