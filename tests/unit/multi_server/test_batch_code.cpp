#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "schemes/batch_code/matching.hpp"
#include "schemes/batches.hpp"
#include "tests/support/schemes.hpp"
#include "tests/support/support.hpp"
#include "tests/unit/multi_server/exchange.hpp"

namespace octopir {
namespace {

using batch_code::Code;

/// A batch code on a seeded database, with every server in this process.
struct CodedBatch {
  CodedBatch(const std::string& name, Blocks shape, u64 size, const test::Options& options = {})
      : blocks(shape),
        scheme{coded_profile(test::scheme_named(name, shape, options).profile, size).value()},
        database(kernels::seeded_bytes(shape.total_bytes(), 1)) {
    scheme.client = make_coded_client(scheme.profile);
  }

  const Code& code() const { return geometry_of<Code>(scheme.profile); }

  ReplyList ask(Wanted wanted) {
    request = scheme.client->query(wanted, {});
    for (const Query& query : request.queries) {
      EXPECT_EQ(query.bytes.size(), scheme.profile.query_bytes);
    }
    const std::vector<Reply> replies = answer_locally(scheme, request.queries, database);
    return {replies.begin(), replies.end()};
  }

  /// With zeros past the end.
  Bytes stored(u64 first_block, u64 bytes) const {
    const u64 at = std::min(first_block * blocks.bytes, blocks.total_bytes());
    Bytes run = copy_of(ByteView(database).subspan(at, std::min(bytes, database.size() - at)));
    run.resize(bytes);
    return run;
  }

  u64 wrong_cells(const Decoded& decoded) const {
    return std::ranges::count_if(decoded.carried, [&](const Carried& cell) {
      return cell.bytes != stored(cell.first_block, code().cell_bytes());
    });
  }

  void expect_fetches(Wanted wanted) {
    const ReplyList replies = ask(wanted);
    const Decoded decoded = scheme.client->decode(wanted, request.secret, replies);
    ASSERT_EQ(decoded.blocks.size(), wanted.size());
    for (u64 i = 0; i < wanted.size(); ++i) {
      ASSERT_TRUE(decoded.blocks[i] == stored(wanted[i], blocks.bytes)) << "block " << wanted[i];
    }
    EXPECT_EQ(decoded.carried.size(), code().buckets());
    EXPECT_EQ(wrong_cells(decoded), 0);
  }

  Blocks blocks;
  Scheme scheme;
  Bytes database;
  Request request;
};

std::vector<u64> every_nth(u64 count, u64 last, u64 step) {
  std::vector<u64> blocks(count);
  for (u64 i = 0; i < count; ++i) blocks[i] = last - i * step;
  return blocks;
}

TEST(BatchCode, FetchesAnyBlocksAndCarriesEveryCellWithItsNumber) {
  for (const char* name : {"chor", "dpf", "goldberg"}) {
    for (const u64 size : {64, 256}) {
      for (const Blocks blocks : {Blocks{1201, 1000}, Blocks{700'003, 1}}) {
        SCOPED_TRACE(fmt::format("{}, {} of {} blocks", name, size, blocks.count));
        CodedBatch batch(name, blocks, size);
        batch.expect_fetches(every_nth(size, blocks.count - 1, 1));
        batch.expect_fetches(every_nth(size, blocks.count - 1, blocks.count / size));
        batch.expect_fetches(std::vector<u64>{0, 7, 0, 7, 7});
      }
    }
  }
}

TEST(BatchCode, CutsLongRowsIntoCells) {
  CodedBatch batch("goldberg", {9001, 4 * kKiB}, 64, {{"servers", 2}});
  EXPECT_EQ(batch.code().cells_per_row, 2);
  batch.expect_fetches(every_nth(64, 9000, 141));
}

TEST(BatchCode, AChangedByteSpoilsOneCarriedCellWhateverWasAsked) {
  CodedBatch batch("dpf", {700, 32}, 256);
  const std::vector<u64> wanted{5};
  const ReplyList honest = batch.ask(wanted);
  for (u64 at = 0; at < batch.scheme.profile.reply_bytes; at += 997) {
    ReplyList replies = honest;
    replies[at % 2]->bytes[at] ^= 1;
    EXPECT_EQ(batch.wrong_cells(batch.scheme.client->decode(wanted, batch.request.secret, replies)),
              1);
  }
}

TEST(BatchCode, GoldbergNamesALiarAndSparesASilentServer) {
  CodedBatch batch("goldberg", {900, 1024}, 64, {{"servers", 5}});
  const std::vector<u64> wanted = every_nth(64, 899, 9);
  ReplyList replies = batch.ask(wanted);
  replies[0].reset();
  replies[3]->bytes.back() ^= 0x40;
  const Decoded decoded = batch.scheme.client->decode(wanted, batch.request.secret, replies);
  EXPECT_THAT(decoded.suspects, testing::ElementsAre(3));
  EXPECT_EQ(batch.wrong_cells(decoded), 0);
}

TEST(BatchCode, RefusesAMalformedKeyAndAForeignSecret) {
  CodedBatch batch("dpf", {1000, 16}, 64);
  const std::vector<u64> wanted{1};
  batch.request = batch.scheme.client->query(wanted, {});
  const ReplyList zeros(2, Reply{Bytes(batch.scheme.profile.reply_bytes)});
  EXPECT_THROW(batch.scheme.client->decode(wanted, Secret(8), zeros), Error);
  EXPECT_THROW(batch.scheme.client->decode(std::vector<u64>{999}, Secret(312 * 8), zeros), Error);

  const Profile large =
      coded_profile(test::scheme_named("dpf", {1 << 20, 4096}).profile, 64).value();
  const std::vector<Query> queries{{Bytes(large.query_bytes, 2)}};
  EXPECT_THROW(make_server(large)->begin(queries, {}), Error);
}

TEST(BatchCode, EachTableDealsAWholeStripe) {
  const CodedBatch batch("chor", {700, 512}, 256);
  Bytes in_order(192);
  std::iota(in_order.begin(), in_order.end(), 0);
  const Bytes columns = batch.code().deal({1}, 3);
  for (u64 table = 0; table < 3; ++table) {
    EXPECT_TRUE(std::ranges::is_permutation(ByteView(columns).subspan(table * 192, 192), in_order));
  }
  EXPECT_NE(columns, batch.code().deal({1}, 2));
  EXPECT_NE(columns, batch.code().deal({2}, 3));
}

// By Hall's theorem, a matching fails only if some k cells have all their choices among k - 1
// buckets, m of them in a table. A table does that with probability (m / width)^k at most: cells
// of different stripes are independent, and those of one stripe are drawn without replacement.
TEST(BatchCode, AMatchingFailsWithProbabilityBelowTwoToTheMinusForty) {
  const auto log_choose = [](u64 n, u64 k) {
    return std::lgamma(real(n + 1)) - std::lgamma(real(k + 1)) - std::lgamma(real(n - k + 1));
  };
  for (const u64 size : {64, 256}) {
    const u64 width = CodedBatch("dpf", {700, 1}, size).code().width;
    double bound = 0;
    for (u64 k = 4; k <= size; ++k) {
      std::vector<double> table(k, -1e9);
      for (u64 m = 1; m < k && m <= width; ++m) {
        table[m] = log_choose(width, m) + real(k) * std::log(real(m) / real(width));
      }
      const double sets = log_choose(size, k);
      for (u64 a = 1; a < k; ++a) {
        for (u64 b = 1; a + b + 1 < k; ++b) {
          bound += std::exp(sets + table[a] + table[b] + table[k - 1 - a - b]);
        }
      }
    }
    EXPECT_LT(std::log2(bound), -40) << size;
    EXPECT_GT(std::log2(bound), -42) << size;
  }
}

TEST(BatchCode, TheMatchingMovesOwnersAndKnowsWhenThereIsNone) {
  using batch_code::Choices;
  std::vector<Choices> items{{0, 1, 3}, {0, 1, 2}, {0, 1, 2}, {0, 1, 2}};
  EXPECT_EQ(batch_code::match(items, 5).value()[3], 0);
  items.push_back({0, 1, 3});
  EXPECT_FALSE(batch_code::match(items, 5));
}

TEST(BatchCode, KeepsItsBytes) {
  const CodedBatch batch("dpf", {1000, 16}, 64);
  const std::vector<Query> queries{{test::seeded_bytes(1, batch.scheme.profile.query_bytes)}};
  EXPECT_EQ(
      hex(sha256(answer_locally(batch.scheme, queries, test::seeded_bytes(2, 16'000))[0].bytes)),
      "f8d56a7f73349bf81f692eab868f2a0887b5f43fd97ef77ebbdda3f1593ee8c1");
}

TEST(Batches, ArePaddedByLookupsOrPartsAndNeverPastTheDatabase) {
  EXPECT_EQ(padded_blocks({.lookups = 1, .blocks_each = 2}), 2);
  EXPECT_EQ(padded_blocks({.lookups = 5, .blocks_each = 2}), 16);
  EXPECT_EQ(padded_blocks({.lookups = 5, .blocks_each = 2, .paged = true}), 64);
  EXPECT_EQ(padded_blocks({.lookups = 9, .blocks_each = 2, .database_blocks = 41}), 42);
  EXPECT_EQ(padded_blocks({.lookups = 999, .database_blocks = 3}), 8);
  EXPECT_EQ(padded_blocks({.lookups = 1, .blocks_each = 2, .database_blocks = 1}), 2);
}

TEST(Batches, HaveAFewSizesAndAreCodedWhereThatCanPay) {
  const Profile dpf = test::scheme_named("dpf", {65'536, 4 * kKiB}).profile;
  const auto plan = [](const Profile& profile, u64 blocks, bool may_code = true) {
    const Batching batching = batching_for(profile, padded_count(blocks), may_code);
    return std::pair{batching.queries, batching.coded_size};
  };
  using testing::Pair;
  EXPECT_THAT(plan(dpf, 1), Pair(1, 0));
  EXPECT_THAT(plan(dpf, 2), Pair(8, 0));
  EXPECT_THAT(plan(dpf, 9), Pair(1, 64));
  EXPECT_THAT(plan(dpf, 65), Pair(1, 256));
  EXPECT_THAT(plan(dpf, 257), Pair(2, 256));
  EXPECT_THAT(plan(dpf, 65, false), Pair(256, 0));
  EXPECT_THAT(plan(test::scheme_named("dpf", {576, 4 * kKiB}).profile, 256), Pair(256, 0));
  EXPECT_THAT(plan(test::scheme_named("inspire", {65'536, 4 * kKiB}).profile, 9), Pair(64, 0));
  EXPECT_EQ(batching_for(dpf, 256, true).profile.reply_bytes, 2304 * kKiB);
}

}  // namespace
}  // namespace octopir
