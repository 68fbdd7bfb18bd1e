// The keyed layout, with budgets so small that a few rows take the paths of a billion.
#include <map>
#include <random>

#include "layout/published.hpp"
#include "pack/cuckoo.hpp"
#include "pack/pack_keyed.hpp"
#include "pack/row_sorter.hpp"
#include "scratch.hpp"
#include "store/database_file.hpp"

namespace octopir::keyed {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;  // keys, and what follows them

class Keyed : public Scratch {
 protected:
  fs::path packed_rows(const Rows& rows, Budget budget) const {
    const auto read = [&](const VisitEntry& visit) {
      for (const auto& [key, rest] : rows) visit({key + rest + '\n', {0, key.size()}});
    };
    write_database({}, read, {}, path("db.h5"), budget);
    return path("db.h5");
  }

  /// Looks up every key, and as many absent ones, through the published directory.
  void round_trip(const Rows& rows, Budget budget) const {
    std::map<std::string, std::string> expected;
    u64 bytes = 0;
    for (const auto& [key, rest] : rows) {
      expected[key] += key + rest + '\n';
      bytes += key.size() + rest.size() + 1;
    }
    const DatabaseFile database(packed_rows(rows, budget));
    const Shape& shape = database.shape();
    ASSERT_EQ(database.header().keys, expected.size());
    ASSERT_LE(shape.payload_bytes(), 2 * bytes + 16 * rows.size());

    const Bytes body = publish_body(database);
    const PublishedDirectory directory(open_head(publish_head(database), "head"), body, "body");
    for (const auto& [key, held] : expected) {
      ASSERT_TRUE(test::look_up(database, directory, {.key = key}) == held) << key;
      ASSERT_FALSE(test::look_up(database, directory, {.key = key + ' '})) << key;
    }
  }
};

TEST_F(Keyed, RandomRowsInManyTables) {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 25; ++trial) {
    SCOPED_TRACE(trial);
    Rows rows(1 + random() % (u64{2} << trial % 11));
    const u64 longest = u64{2} << random() % 10;
    for (u64 i = 0; auto& [key, rest] : rows) {
      key = std::to_string(random() % rows.size());
      rest = fmt::format(" {}{}", i++, std::string(random() % (1 + random() % longest), 'x'));
    }
    round_trip(rows, {.table_keys = 1 + random() % 200});
  }
}

TEST_F(Keyed, RowsOfOneSizeStayWithinTheBound) {
  for (const u64 bytes : {0, 78, 120, 240, 1000}) {
    SCOPED_TRACE(bytes);
    Rows rows;
    for (int i = 1000; i < 1600; ++i) rows.emplace_back(std::to_string(i), std::string(bytes, ' '));
    round_trip(rows, {});
  }
}

TEST_F(Keyed, TheMemoryForSortingDoesNotChangeTheDigest) {
  Rows rows;
  for (int i = 0; i < 400; ++i) rows.emplace_back(std::to_string(i % 150), fmt::format(" {}", i));
  const Digest usual = DatabaseFile(packed_rows(rows, {})).digest();
  EXPECT_EQ(DatabaseFile(packed_rows(rows, {.sort_bytes = 100})).digest(), usual);
}

TEST_F(Keyed, SortingSplitsHashesThatDifferOnlyAtTheEnd) {
  std::mt19937_64 random(7);
  RowSorter sorter(path("db.h5"), /*memory_bytes=*/500);
  std::vector<std::pair<Hash, std::string>> added;
  for (int i = 0; i < 200; ++i) {
    const Hash hash{random() % 2 << 63, random() % 20};
    added.emplace_back(hash, std::string(i % 50 == 0 ? 70'000 : 0, 'x') + std::to_string(i));
    sorter.add(hash, {added.back().second, {}});
  }
  decltype(added) sorted;
  std::move(sorter).drain(
      [&](const Hash& hash, const Entry& row) { sorted.emplace_back(hash, row.rows); });
  std::ranges::stable_sort(added, {}, &std::pair<Hash, std::string>::first);
  EXPECT_TRUE(sorted == added);
}

TEST(Cuckoo, ShortEntriesFillATable) {
  std::mt19937_64 random(11);
  std::vector<Piece> pieces(20'000);
  u64 bytes = 0;
  for (Piece& piece : pieces) {
    piece = {{random(), random()}, 5 + random() % 40};
    bytes += piece.bytes;
  }
  EXPECT_LT(fill_table(pieces, 248).table.blocks * 248, bytes * 11 / 10);
}

TEST(KeyedBlock, AForgedBlockIsABadReply) {
  const Shape shape{.layout = LayoutKind::keyed, .blocks = 1, .block_bytes = 24};
  const auto look_up = [&](Bytes block, u64 checked_as = 0) {
    block.resize(shape.block_bytes - sizeof(BlockChecksum));
    append(block, finish_block(Sha256().add(block), checked_as));
    return layout().extract(shape, {{.key = "k"}, {}, {0}}, {&block, 1});
  };
  const Bytes good{2, 0, 1, 'k', '\n'};
  EXPECT_EQ(look_up(good), (Bytes{'k', '\n'}));
  EXPECT_THAT([&] { look_up(good, 1); }, fails(Status::bad_reply, "checksum"));
  for (const Bytes& after : {Bytes{9, 0, 1}, Bytes{2, 2, 1}, Bytes{2, 0, 3}, Bytes(11, 0xFF),
                             Bytes{7, 0, 0, 1, 2, 3, 4, 5, 6, 7, 0x80}}) {
    Bytes block = good;
    append(block, after);
    EXPECT_THAT([&] { look_up(block); }, fails(Status::bad_reply, "malformed"));
  }
}

}  // namespace
}  // namespace octopir::keyed
