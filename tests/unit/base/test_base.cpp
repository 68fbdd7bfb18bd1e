#include <gmock/gmock.h>

#include "base/keystream.hpp"
#include "base/parallel.hpp"
#include "base/secret.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "config/deck.hpp"
#include "tests/support/support.hpp"

namespace octopir::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Ranges, PartsCoverTheWholeInOrderAndDifferByAtMostOne) {
  for (const u64 size : {u64{0}, u64{1}, u64{7}, u64{513}, (u64{1} << 62) + 3}) {
    for (u64 pieces = 1; pieces < 10; ++pieces) {
      u64 at = 5;
      for (u64 i = 0; i < pieces; ++i) {
        const Range part = Range{5, 5 + size}.part(i, pieces);
        EXPECT_EQ(part.begin, std::exchange(at, part.end));
        EXPECT_LE(part.size() - size / pieces, 1U);
      }
      EXPECT_EQ(at, 5 + size);
    }
  }
}

TEST(Primitives, GiveThePublishedValues) {
  EXPECT_EQ(hex(sha256(bytes_of("abc"))),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(hex(seeded_bytes(0, 16)), "66e94bd4ef8a2c3b884cfa59ca342b2e");  // AES of zeros
}

TEST(Keystreams, AByteDependsOnItsPositionAlone) {
  for (const u64 start : {u64{0}, (u64{1} << 36) - 40}) {  // the counter passes 2^32
    Bytes whole(100);
    Keystream(7).fill(start, whole);
    for (u64 skip = 0; skip < whole.size(); ++skip) {
      Bytes rest(whole.size() - skip);
      Keystream(7).fill(start + skip, rest);
      EXPECT_EQ(rest, copy_of(ByteView(whole).subspan(skip))) << start << " + " << skip;
    }
  }
}

TEST(Secrets, RandomBelowHasNoBiasEvenForALargeBound) {
  constexpr u64 kThird = u64{1} << 62;
  int low = 0;  // reducing 64 bits would give a half; the margin is nine deviations
  for (int i = 0; i < 9000; ++i) low += random_below(3 * kThird) < kThird ? 1 : 0;
  EXPECT_NEAR(low, 3000, 400);
}

TEST(Loops, AnExceptionReachesTheCaller) {
  const auto body = [](u64 i) {
    if (i == 37) fail(Status::bad_input, "item {}", i);
  };
  EXPECT_THAT([&] { parallel_for(100, body); }, ThrowsMessage<Error>("item 37"));
}

TEST(Text, ForPeople) {
  EXPECT_EQ(with_commas(1234567), "1,234,567");
  EXPECT_EQ(counted(2, "query"), "2 queries");
  EXPECT_EQ(human_bytes(1023), "1023 B");
  EXPECT_EQ(human_bytes(3 * kMiB / 2), "1.50 MiB");
  EXPECT_THAT(printable("a\x1b[2J\nb"), testing::Not(testing::ContainsRegex("[\x1b\n]")));
  const std::vector<std::string> words{"records", "servers"};
  EXPECT_EQ(nearest("sevrers", words), "servers");
  EXPECT_EQ(nearest("colour", words), "");
}

TEST(Files, AnOutputAppearsWholeOrNotAtAll) {
  const ScratchDirectory scratch;
  const fs::path path = scratch.path() / "out";
  write_file(path, bytes_of("old"));
  {
    TemporaryFile abandoned(path);
    abandoned.open().write(bytes_of("a longer one"));
  }
  EXPECT_EQ(read_deck_text(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(Decks, SizesTakeUnits) {
  const auto bytes = [](const std::string& value) {
    return Deck("run.cap = " + value, "d").settings_of(0).byte_count("run.cap", 1);
  };
  EXPECT_EQ(bytes("12"), 12U);
  EXPECT_EQ(bytes("'512 MiB'"), 512 * kMiB);
  EXPECT_EQ(bytes("'2GB'"), 2'000'000'000U);
  for (const char* bad : {"0", "-1", "'2 parsecs'", "'99999999999 TiB'", "''", "true"}) {
    EXPECT_THAT([&] { bytes(bad); }, ThrowsMessage<Error>(HasSubstr("d:1: run.cap"))) << bad;
  }
}

TEST(Decks, AnOverrideReplacesASweepAndWhatItExcludes) {
  Deck deck("query.random = 3\n[sweep]\n'query.batch' = [1, 2]\n'run.repeat' = [4, 5, 6]", "d");
  EXPECT_EQ(deck.cases(), 6U);
  EXPECT_EQ(deck.label_of(4), "query.batch = 2, run.repeat = 5");
  deck.override_with("query.batch=9");
  deck.override_with("query.keys=['a\"\\b']");
  for (const Deck& same : {deck, Deck(deck.as_toml(), "saved")}) {
    EXPECT_EQ(same.cases(), 3U);
    const Settings settings = same.settings_of(2);
    EXPECT_FALSE(settings.has("query.random"));
    EXPECT_EQ(settings.integer("query.batch", 1, 9), 9U);
    EXPECT_EQ(settings.texts("query.keys"), std::vector<std::string>{"a\"\\b"});
  }
}

TEST(Decks, AHugeSweepIsRefused) {
  std::string text = "[sweep]\n";
  for (int i = 0; i < 70; ++i) text += fmt::format("'a.k{}' = [1, 2]\n", i);
  EXPECT_THAT([&] { Deck(text, "d").cases(); }, ThrowsMessage<Error>(HasSubstr("1,000 cases")));
}

}  // namespace
}  // namespace octopir::test
