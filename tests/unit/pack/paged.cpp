// The paged layout, with so few ranges that a few thousand keys take the paths of a billion.
#include <map>
#include <random>

#include "layout/columns.hpp"
#include "layout/proof.hpp"
#include "layout/published.hpp"
#include "pack/pack_paged.hpp"
#include "pack/recipe.hpp"
#include "pack/update.hpp"
#include "scratch.hpp"
#include "store/signature.hpp"

namespace octopir::paged {
namespace {

using Records = std::map<std::string, std::string>;

class Paged : public Scratch {
 protected:
  /// As a list of lines with the key before a space.
  fs::path packed_records(const Records& records, PageBudget budget = {},
                          u64 part_bytes = 0) const {
    const Description description{
        .header = {.shape = {.records = records.size(), .part_bytes = part_bytes}, .version = 1},
        .recipe = recipe_text({{.input = {}, .format = "lines", .keys = {"1"}, .separator = " "}})};
    const auto read = [&](const VisitEntry& visit) {
      for (const auto& [key, record] : records) visit({key, record});
    };
    write_pages({}, read, description, path("db.h5"), {}, budget);
    return path("db.h5");
  }

  /// Looks up every key, and an absent one, through the published directory.
  static void expect_records(const DatabaseFile& database, const Records& records) {
    const Bytes body = publish_body(database);
    const PublishedDirectory directory(open_head(publish_head(database), "head"), body, "body");
    ASSERT_EQ(directory.header().keys, records.size());
    for (const auto& [key, record] : records) {
      ASSERT_TRUE(test::look_up(database, directory, {.key = key, .max_bytes = record.size()}) ==
                  record)
          << key;
    }
    EXPECT_FALSE(test::look_up(database, directory, {.key = "absent"}));
    layout().verify(directory, 0, served(database));
  }

  static Bytes served(const Database& database) {
    Bytes all(database.shape().payload_bytes() + 100);
    database.load(0, all);
    return all;
  }

  static Records lines(Range numbers, const std::function<u64()>& filling) {
    Records made;
    for (u64 i = numbers.begin; i < numbers.end; ++i) {
      made[std::to_string(i)] = fmt::format("{} {}\n", i, std::string(filling(), 'x'));
    }
    return made;
  }

  Findings put(const Records& records) const {
    std::string text;
    for (const auto& [key, line] : records) text += line;
    return update(DatabaseFile(path("db.h5")), {.put = write("put", text)}, path("db.h5"));
  }
};

TEST_F(Paged, RandomRecordsInRangesOfManyPages) {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const u64 longest = u64{16} << trial;
    const Records records = lines({0, 1 + random() % (1200 / (trial + 1))},
                                  [&] { return random() % (1 + random() % longest); });
    const PageBudget budget{.sort_bytes = 2000, .most_ranges = 1 + random() % 20};
    const DatabaseFile database(packed_records(records, budget, trial % 3 == 2 ? 1000 : 0));
    EXPECT_LE(database.header().tables, budget.most_ranges);
    expect_records(database, records);
  }
}

TEST_F(Paged, RecordsOfAnyOneSizeLeaveRoomForMore) {
  for (const u64 bytes : {250, 1000, 1500, 2100, 4090, 20000}) {
    SCOPED_TRACE(bytes);
    Records records = lines({100, 300}, [&] { return bytes; });
    const Shape before = DatabaseFile(packed_records(records)).shape();
    EXPECT_GT(200 * bytes, before.payload_bytes() * 6 / 10);
    Records more = lines({300, 310}, [&] { return bytes; });
    put(more);
    records.merge(more);
    const DatabaseFile after(path("db.h5"));
    EXPECT_EQ(after.shape().payload_bytes(), before.payload_bytes());
    expect_records(after, records);
  }
}

TEST_F(Paged, PutsTakeNewSeedsAndNewCutsUntilThereIsNoRoom) {
  const auto filling = [] { return 100; };
  Records records = lines({1000, 3000}, filling);
  const u64 blocks = DatabaseFile(packed_records(records, {.most_ranges = 20})).shape().blocks;
  while (DatabaseFile(path("db.h5")).shape().blocks == blocks) {
    Records more = lines({1000 + records.size(), 1100 + records.size()}, filling);
    put(more);
    records.merge(more);
    expect_records(DatabaseFile(path("db.h5")), records);
  }
  EXPECT_GT(records.size(), 2200);
}

TEST_F(Paged, EveryRegionOfAServedBlockIsProven) {
  const DatabaseFile database(packed_records(lines({0, 1800}, [] { return 4000; })));
  const Shape& shape = database.shape();
  ASSERT_EQ(tree_height(shape.blocks), 2);
  const Bytes all = served(database);
  const u64 first = shape.blocks - 2;
  Bytes run = copy_of(ByteView(all).subspan(first * shape.block_bytes));
  const auto refused = fails(Status::bad_reply, "does not match");
  layout().verify(database, first, run);
  EXPECT_THAT([&] { layout().verify(database, first - 1, run); }, refused);
  EXPECT_THAT([&] { layout().verify(database, first, ByteView(run).first(100)); }, refused);
  for (u64 at = 0; at < run.size(); at += 31) {
    run[at] ^= 1;
    ASSERT_THAT([&] { layout().verify(database, first, run); }, refused) << at;
    run[at] ^= 1;
  }

  std::mt19937_64 random(6);
  for (int trial = 0; trial < 200; ++trial) {  // pieces that start and end in and around slots
    const u64 at = (1 + random() % first) * shape.block_bytes - random() % 100;
    Bytes piece(random() % 100 + random() % 2 * (shape.block_bytes - 100));
    trial % 2 == 0 ? database.load(at, piece) : database.reload(at, piece);
    ASSERT_TRUE(std::ranges::equal(piece, ByteView(all).subspan(at, piece.size()))) << at;
  }
}

TEST_F(Paged, APieceOfAHugePageIsChecked) {
  const fs::path file = packed_records(lines({0, 1}, [] { return 2 * kMiB + 5; }));
  const DatabaseFile database(file);
  const Bytes all = served(database);
  Bytes piece(kMiB + 100);
  database.load(kMiB - 50, piece);
  EXPECT_TRUE(std::ranges::equal(piece, ByteView(all).subspan(kMiB - 50, piece.size())));

  File::for_update(file, file)
      .write_at(database.map().arrays[kPayload].at + 2 * kMiB, bytes_of("y"));
  EXPECT_THAT([&] { database.load(kMiB, piece); }, fails(Status::bad_input, ""));
  EXPECT_THAT([&] { DatabaseFile(file).load(0, ByteSpan(piece).first(1)); },
              fails(Status::bad_input, "fail their checksum"));
}

TEST_F(Paged, TheNumberOfPartsDoesNotDependOnTheKey) {
  const Records records{{"long", std::string(1000, 'x')}, {"short", "y"}};
  const DatabaseFile database(packed_records(records, {}, 100));
  for (const char* key : {"long", "short", "absent"}) {
    EXPECT_EQ(test::address_in(database, {.key = key}).blocks.size(), 1);
    EXPECT_EQ(test::address_in(database, {.key = key, .max_bytes = 301}).blocks.size(), 4);
    EXPECT_EQ(test::address_in(database, {.key = key, .max_bytes = kGiB}).blocks.size(), 10);
  }
  EXPECT_THROW(test::look_up(database, database, {.key = "long", .max_bytes = 999}), RecordTooLong);
}

TEST_F(Paged, ASignatureLiesOutsideTheDigest) {
  const DatabaseFile plain(packed_records({{"a", "a 1\n"}}));
  EXPECT_TRUE(plain.signature().empty());
  const Bytes signature(kMaxSignatureBytes, 7);
  store_signature(plain, signature, path("db.h5"));
  const DatabaseFile first(path("db.h5"));
  EXPECT_EQ(first.signature(), signature);
  EXPECT_EQ(first.digest(), plain.digest());

  update(first, {}, path("db.h5"), [&](const Header& header, const Digest& digest) {
    EXPECT_EQ(header.version, 2);
    EXPECT_EQ(DatabaseFile(path("db.h5")).digest(), first.digest());  // it is not renamed yet
    return copy_of(digest);
  });
  const DatabaseFile second(path("db.h5"));
  EXPECT_EQ(second.signature(), copy_of(second.digest()));
}

TEST(Columns, EveryFieldHasANameOfItsOwn) {
  const std::vector<std::string> columns{"a", "", "a", "2"};
  const std::vector<NamedRow> expected{
      {{"a", "x,\n\"y\""}, {"2_", ""}, {"3", "\""}, {"2", "d"}, {"5", "e"}}, {{"a", "short"}}};
  EXPECT_EQ(rows_by_name(columns, bytes_of("\"x,\n\"\"y\"\"\",,\"\"\"\",d,e\nshort\n")), expected);
}

}  // namespace
}  // namespace octopir::paged
