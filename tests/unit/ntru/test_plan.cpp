// Sizes, defaults and limits.
#include <set>

#include "fixture.hpp"

namespace octopir::ntru {
namespace {

TEST(Plan, HasTheMessageSizesOfThePapersTable2) {
  // A byte is eight replies. At depth 4, each prime's residues are rounded up to a whole byte.
  for (const auto& [rows, query_bytes, reply_bytes] :
       {std::tuple<u64, u64, u64>{256, 640 * kKiB, 44 * kKiB},
        {65536, 16 * (250 * 8190 / 8 + 3), 154 * 8190 / 8 + 3},
        {u64{1} << 32, 32 * kMiB, 784 * kKiB}}) {
    const Profile profile = Options{"bundled", "paper"}.scheme({rows, 1}).profile;
    EXPECT_EQ(profile.query_bytes, query_bytes);
    EXPECT_EQ(profile.reply_bytes, 8 * reply_bytes);
    EXPECT_THAT(profile.security.weakness, testing::HasSubstr("ePrint 2021/999"));
  }
}

TEST(Plan, TakesTheSmallestSetThatHoldsTheEntries) {
  const Options bundled{"bundled"};
  EXPECT_EQ(bundled.plan({256, 9}).set->depth, 3);
  EXPECT_EQ(bundled.plan({257, 9}).set->depth, 4);
  EXPECT_EQ(bundled.plan({65536, 9}).set->depth, 4);
  EXPECT_EQ(bundled.plan({65537, 9}).set->depth, 5);
  EXPECT_EQ(Options{}.plan({256 * 56, 9}).set->depth, 3) << "56 blocks share a plaintext";
  EXPECT_EQ(Options{}.plan({256 * 56 + 1, 9}).set->depth, 4);
}

TEST(Plan, GivesEachEntryItsOwnLeaves) {
  for (const Options& options : every_variant(4)) {
    for (const u64 count : {1, 2, 3, 257, 5000, 65536}) {
      const Plan plan = options.plan({count, options.method == "tuned" ? 600U : 1U});
      std::set<u64> seen;
      for (u64 entry = 0; entry < plan.entries; ++entry) seen.insert(plan.leaves_of(entry));
      EXPECT_EQ(seen.size(), count);
      EXPECT_LT(*seen.rbegin(), 65536);
    }
  }
}

TEST(Plan, LeavesANoiseMarginAndBoundedTablesAtEveryLimit) {
  for (const u64 depth : {3, 4, 5}) {
    for (const Options& options : every_variant(depth)) {
      const bool tables = options.method == "tuned";
      const bool single = options.mode == "single";
      const u64 most = u64{1} << (depth == 5 && tables ? (single ? 24 : 25) : u64{1} << depth);
      const u64 bytes = tables && single ? 2048 : 1;
      const Plan plan = options.plan({most, bytes});
      EXPECT_GT(plan.margin_bits(), 0) << options.name();
      EXPECT_LE(plan.table_bytes(), kMaxTableBytes) << options.name();
      EXPECT_THAT(
          [&] {
            options.plan({most + 1, bytes});
          },
          fails(Status::bad_input, "at most"))
          << options.name();
    }
  }
}

TEST(Plan, RefusesWithTheLimit) {
  const auto making = [](const Options& options, Blocks blocks) {
    return [=] { options.scheme(blocks); };
  };
  EXPECT_THAT(making({"bundled", "tuned", 3}, {257, 1}),
              fails(Status::bad_input, "deck.toml:3: ntru at depth 3 holds at most 256 blocks"));
  EXPECT_THAT(making({"bundled"}, {u64{1} << 62, 1}),
              fails(Status::bad_input, "33,554,432 blocks of 1 B with tables of 2"));
  EXPECT_THAT(making({"single", "paper"}, {1, 745}), fails(Status::bad_input, "at most 744 bytes"));
  EXPECT_THAT(making({}, {1, u64{1} << 62}), fails(Status::bad_input, "at most 3,049,984 bytes"));
  EXPECT_LE((Options{"single", "paper"}.plan({1, 744}).reply_bytes()), kMaxReplyBytes);
  EXPECT_THAT(making({"single", "tuned", 6}, {1, 1}), fails(Status::bad_input, "scheme.depth"));
  EXPECT_THAT(making({"double"}, {1, 1}), fails(Status::bad_input, "bundled"));
}

TEST(Plan, RefusesABatchWhoseTablesWouldNotFit) {
  const Scheme scheme = Options{"bundled"}.scheme({1 << 24, 1});
  const std::vector<Query> batch(20);
  EXPECT_THAT(
      [&] {
        make_server(scheme.profile)->begin(batch, {0, 1});
      },
      fails(Status::bad_input, "lower query.batch"));
}

}  // namespace
}  // namespace octopir::ntru
