// A streamed shard shows its rows as they were at first, or fails.
#include <chrono>
#include <thread>

#include "engine/shard.hpp"
#include "tests/support/flaky_database.hpp"

namespace octopir::test {
namespace {

/// The bytes of a whole pass, and how many visits they came in.
std::pair<Bytes, u64> pass_over(
    const Shard& shard, const std::function<void()>& at_each = [] {}) {
  Bytes seen;
  u64 visits = 0;
  u64 next = shard.rows().begin;
  shard.for_each_tile([&](const Tile& tile) {
    EXPECT_EQ(tile.rows.begin, std::exchange(next, tile.rows.end));
    at_each();
    append(seen, tile.bytes);
    ++visits;
  });
  return {seen, visits};
}

TEST(Streaming, NoChangedByteGetsThroughWhereverTilesAndPiecesEnd) {
  if (world().ranks.size() > 1) GTEST_SKIP() << "it needs no other rank";
  for (const auto& [row_bytes, memory_bytes] :
       {std::pair<u64, u64>{999, 100'000}, {64 * kKiB, 512 * kKiB}, {300'001, 1}}) {
    FlakyDatabase database(seeded_bytes(1, 1'600'000 / row_bytes * row_bytes), row_bytes);
    const Range rows{1, database.shape().blocks};
    const Bytes expected = copy_of(database.payload().subspan(row_bytes));
    const Shard shard(database, rows, row_bytes, memory_bytes);
    ASSERT_TRUE(shard.streams());
    EXPECT_TRUE(pass_over(shard).first == expected);
    EXPECT_EQ(database.loads_after_a_fault, 0U);
    const u64 end = database.payload().size();
    for (const u64 at : {row_bytes, 2 * row_bytes, kMiB - 1, kMiB, end - row_bytes - 1, end - 1}) {
      database.wrong_at = at;
      database.loads_after_a_fault = 0;
      EXPECT_TRUE(pass_over(shard).first == expected) << at;
      EXPECT_EQ(database.loads_after_a_fault, 1U) << at;
    }
  }
}

TEST(Streaming, AScanThatFallsBehindGetsSeveralTilesAtOnce) {
  if (world().ranks.size() > 1) GTEST_SKIP() << "it needs no other rank";
  const FlakyDatabase database(seeded_bytes(2, 25 * kMiB), kMiB);
  const Shard shard(database, {0, 25}, kMiB, 24 * kMiB);  // twice three tiles of four rows
  const auto [seen, visits] = pass_over(shard, [&] {
    // The first visit lasts until four of the seven tiles have been read.
    while (database.reloaded_to < 16 * kMiB) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  EXPECT_TRUE(text_of(seen) == text_of(database.payload()));
  EXPECT_LE(visits, 5U);
  EXPECT_ANY_THROW(pass_over(shard, [] { throw std::runtime_error("the scan fails"); }));
}

}  // namespace
}  // namespace octopir::test
