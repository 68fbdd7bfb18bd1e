// simplepir and inspire, from query to record.
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/lwe/server/scan.hpp"
#include "schemes/simplepir/simplepir.hpp"
#include "tests/unit/lwe/fixture.hpp"

namespace octopir::lwe {
namespace {

using testing::HasSubstr;

class BothSchemes : public testing::TestWithParam<std::string> {
 protected:
  static bool packs() { return GetParam() == "inspire"; }
  static SchemeType type() { return packs() ? inspire_type() : simplepir_type(); }
  static const Footprint& footprint() {
    return packs() ? inspire::kFootprint : simplepir::kFootprint;
  }

  static std::string refusal(Blocks blocks, const Options& options) {
    return refusal_of([&] { type().make(blocks, settings_of(options)); });
  }
};

TEST_P(BothSchemes, FetchEveryBlockWhetherRowsHoldManyOrPartOfOne) {
  for (const u64 row_bytes : {64, 301, 1000}) {
    const Served served(type(), test::seeded_bytes(row_bytes, 13 * 301), 301,
                        {{"dimension", 256}, {"row_bytes", row_bytes}});
    for (u64 i = 0; i < served.blocks.count; ++i) {
      EXPECT_EQ(served.fetch(i), served.block(i)) << "block " << i << ", rows of " << row_bytes;
    }
  }
}

TEST_P(BothSchemes, ABatchGetsTheRepliesOfItsQueries) {
  const Served served(type(), test::seeded_bytes(1, 300 * 700), 700,
                      {{"dimension", 256}, {"row_bytes", 512}});
  std::vector<Request> requests;
  std::vector<Query> batch;
  for (u64 q = 0; q < 9; ++q) batch.push_back(requests.emplace_back(served.query(q)).queries[0]);
  const auto replies = answer_locally(served.scheme, batch, served.payload, served.prepared);
  for (u64 q = 0; q < batch.size(); ++q) {
    EXPECT_TRUE(replies[q].bytes == served.answer(requests[q]).bytes) << q;
    EXPECT_EQ(served.decode(q, requests[q].secret, replies[q]), served.block(q)) << q;
  }
}

/// At the secure dimension. The estimate's own deviation is about 1%.
TEST_P(BothSchemes, TheNoiseIsThatOfTheAnalysis) {
  const u64 columns = 2048;
  const u64 rows = 64;
  const Grid grid = choose_grid({rows, columns}, settings_of({}), footprint());
  ASSERT_EQ(grid.columns, columns);
  for (const Bytes& payload :
       {extreme_bytes(rows * columns), test::seeded_bytes(1, rows * columns)}) {
    const Served served(type(), payload, columns);
    Spread noise;
    for (u64 row = 0; row < 16; ++row) {
      const Request request = served.query(row);
      const Reply reply = served.answer(request);
      const Secret decrypted =
          packs() ? inspire::decrypt(grid, request.secret, reply.bytes) : Secret();
      for (u64 c = 0; c < columns; ++c) {
        const u32 word = packs() ? words_in(decrypted.reveal())[c]
                                 : get_rounded(ByteView(reply.bytes).subspan(2 * c)) -
                                       words_in(request.secret.reveal())[c];
        noise.add(word - (u32{payload[row * columns + c]} << 24));
      }
    }
    const double variance = footprint().variance(grid.dimension) + rows * row_variance();
    RecordProperty("measured_over_predicted", fmt::format("{:.3f}", noise.variance() / variance));
    EXPECT_NEAR(noise.variance() / variance, 1, 0.08);
    EXPECT_NEAR(noise.kurtosis(), 3, 0.25);
    EXPECT_NEAR(noise.mean() / std::sqrt(variance), 0, 0.05);
  }
}

TEST_P(BothSchemes, EveryGridFailsLessThanOnceInTwoToTheForty) {
  for (const u64 bytes : {u64{1}, u64{32}, u64{1000}, 32 * kKiB, 16 * kMiB}) {
    for (const u64 total : {16 * kMiB, kGiB, 1024 * kGiB, 16384 * kGiB}) {
      const Grid grid = choose_grid({total / bytes, bytes}, settings_of({}), footprint());
      const double variance =
          footprint().variance(2048) + static_cast<double>(grid.rows) * row_variance();
      const double byte_fails = 2 * std::exp(-kNoiseMargin * kNoiseMargin / (2 * variance));
      EXPECT_LT(static_cast<double>(bytes) * byte_fails, 0x1p-40) << total << " in " << bytes;
    }
  }
}

/// Stored set-ups and deployed clients rely on these bytes. To change them, add a parameter to the
/// profile, so that the fingerprint changes too.
TEST_P(BothSchemes, TheSetUpAndTheReplyKeepTheirFormat) {
  const Served served(type(), test::seeded_bytes(1, 300 * 700), 700,
                      {{"dimension", 256}, {"row_bytes", 512}});
  const Request request{{{test::seeded_bytes(2, served.scheme.profile.query_bytes)}}};
  const Digest digest =
      Sha256().add(served.hint).add(served.prepared).add(served.answer(request).bytes).finish();
  EXPECT_THAT(hex(digest), testing::StartsWith(packs() ? "efe5b3f6424830b5" : "37b1b7326fd9701f"));
}

TEST_P(BothSchemes, OnlyTheFullRingIsCalledSecure) {
  EXPECT_EQ(type().make({9, 9}, settings_of({})).profile.security.weakness, "");
  EXPECT_THAT(type().make({9, 9}, settings_of({{"dimension", 1024}})).profile.security.weakness,
              HasSubstr("scheme.dimension = 2048"));
}

TEST_P(BothSchemes, RefuseWhatTheyCannotServe) {
  const Blocks gibibyte{kGiB / 32, 32};
  EXPECT_THAT(refusal(gibibyte, {{"row_bytes", 64}}), HasSubstr("too short for this database"));
  EXPECT_THAT(refusal(gibibyte, {{"row_bytes", kMiB}}), HasSubstr("too long for this database"));
  EXPECT_THAT(refusal(gibibyte, {{"dimension", 300}}), HasSubstr("use 256, 512, 1024 or 2048"));
  EXPECT_THAT(refusal({u64{1} << 40, kKiB}, {}), HasSubstr(GetParam() + " cannot serve"));
}

TEST_P(BothSchemes, RefuseTheSecretOfAnotherShape) {
  const Served served(type(), Bytes(900, 1), 9, {{"dimension", 256}});
  const Reply reply = served.answer(served.query(0));
  EXPECT_THAT(refusal_of([&] { served.decode(0, Secret(12), reply); }),
              HasSubstr("the secret is not of this query"));
}

INSTANTIATE_TEST_SUITE_P(, BothSchemes, testing::Values("simplepir", "inspire"),
                         [](const auto& scheme) { return scheme.param; });

TEST(SimplePir, RefusesAHintOfAnotherSize) {
  Served served(simplepir_type(), Bytes(900, 1), 9, {{"dimension", 256}});
  served.hint.pop_back();
  EXPECT_THAT(refusal_of([&] { served.query(0); }), HasSubstr("fetch it again"));
}

TEST(Inspire, LongRecordsComeInPiecesRatherThanOutgrowTheDatabase) {
  for (const u64 bytes : {100 * kKiB, kMiB, 64 * kMiB}) {
    const Profile profile = inspire_type().make({kGiB / bytes, bytes}, settings_of({})).profile;
    EXPECT_LT(profile.stages.back().rows * profile.prepared_row_bytes, kGiB) << bytes;
  }
}

TEST(Inspire, ALookupInAGibibyteMovesUnder700KiBAndTheServerKeepsUnderHalfAsMuchAgain) {
  for (const u64 bytes : {u64{32}, u64{1000}, 32 * kKiB}) {
    const Profile profile = inspire_type().make({kGiB / bytes, bytes}, settings_of({})).profile;
    EXPECT_EQ(profile.hint_bytes, 0);
    EXPECT_LT(profile.key_bytes + profile.query_bytes + profile.reply_bytes, 700 * kKiB);
    EXPECT_LT(profile.stages.back().rows * profile.prepared_row_bytes, kGiB / 2);
  }
}

}  // namespace
}  // namespace octopir::lwe
