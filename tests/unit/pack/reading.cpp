// Loading payloads, and what damage to a file does.
#include "base/keystream.hpp"
#include "base/parallel.hpp"
#include "scratch.hpp"
#include "store/container.hpp"
#include "store/database_file.hpp"
#include "store/writer.hpp"

// HDF5 1.10 leaks the object header whose checksum it finds wrong.
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }

namespace octopir {
namespace {

using Reading = Scratch;

void flip_bit(const fs::path& path, u64 offset) {
  const File file = File::for_update(path, path);
  std::array<u8, 1> byte{};
  file.read_at(offset, byte);
  byte[0] ^= 1U << offset % 8;
  file.write_at(offset, byte);
}

TEST_F(Reading, AnyRangeOfThePayloadIsTheKeystreamAndThenZeros) {
  constexpr u64 kRecords = 2500;
  constexpr u64 kPayloadBytes = kRecords * 1000;
  Bytes expected(kPayloadBytes + 2 * kMiB);
  Keystream(7).fill(0, ByteSpan(expected).first(kPayloadBytes));
  pack_synthetic(kRecords, 1000, 7, path("db.h5"));

  const std::vector<u64> edges{
      0, 1, kMiB - 1, kMiB, 2 * kMiB + 1, kPayloadBytes, kPayloadBytes + 1, expected.size()};
  for (const auto& database :
       {open_database(path("db.h5")), synthetic_database(kRecords, 1000, 7)}) {
    parallel_for(edges.size() * edges.size(), [&](u64 pair) {
      const u64 begin = edges[pair / edges.size()];
      const u64 end = edges[pair % edges.size()];
      if (begin > end) return;
      for (const auto method : {&Database::load, &Database::reload}) {
        Bytes got(end - begin, 0xAA);
        (*database.*method)(begin, got);
        EXPECT_TRUE(text_of(got) == text_of(expected).substr(begin, got.size()))
            << begin << " to " << end;
      }
    });
    EXPECT_EQ(record_of(*database, kRecords - 1),
              text_of(expected).substr(kPayloadBytes - 1000, 1000));
    EXPECT_FALSE(database->header().has_keys());
  }
}

TEST_F(Reading, ShapesPastTheLimitsAreRefused) {
  const auto making = [](u64 records, u64 record_bytes) {
    return [=] { synthetic_database(records, record_bytes, 0); };
  };
  EXPECT_THAT(making(0, 1), fails(Status::bad_input, "records is 0"));
  EXPECT_THAT(making(1, 0), fails(Status::bad_input, "record_bytes is 0"));
  EXPECT_THAT(making(1, kGiB + 1), fails(Status::bad_input, "1.00 GiB"));
  EXPECT_THAT(making(kMaxRecords + 1, 1), fails(Status::bad_input, "from 1 to"));
  EXPECT_THAT(making(u64{1} << 34, kGiB), fails(Status::bad_input, "67,108,864"));  // 2^64 bytes
  EXPECT_EQ(synthetic_database(kMaxRecords, 256, 0)->shape().payload_bytes(), kMaxPayloadBytes);
}

TEST_F(Reading, DamageSpoilsOnlyItsOwnMebibyte) {
  pack_synthetic(3, kMiB, 0, path("db.h5"));
  const FileMap map = read_container(File::for_reading(path("db.h5")));
  flip_bit(path("db.h5"), map.arrays[kPayload].at + 2 * kMiB - 1);

  const DatabaseFile database(path("db.h5"));
  EXPECT_EQ(database.block(2), synthetic_database(3, kMiB, 0)->block(2));
  Bytes one_byte(1);
  EXPECT_THAT([&] { database.load(kMiB, one_byte); },
              fails(Status::bad_input, "bytes 1,048,576 to 2,097,151 of its payload"));
  EXPECT_THAT([&] { database.check(); }, fails(Status::bad_input, "is damaged"));
}

TEST_F(Reading, AFileThatShrinksIsRefusedButOneThatIsReplacedOrTouchedIsNot) {
  Bytes got(8);
  pack_synthetic(8, 8, 1, path("db.h5"));
  const auto replaced = open_database(path("db.h5"));
  pack_synthetic(8, 8, 2, path("db.h5"));
  replaced->reload(0, got);
  EXPECT_EQ(got, synthetic_database(8, 8, 1)->block(0));

  const auto changed = open_database(path("db.h5"));
  fs::last_write_time(path("db.h5"), fs::last_write_time(path("db.h5")) + std::chrono::seconds(1));
  changed->load(0, got);
  EXPECT_EQ(got, synthetic_database(8, 8, 2)->block(0));
  fs::resize_file(path("db.h5"), 100);
  EXPECT_THAT([&] { changed->load(0, got); }, fails(Status::bad_input, "changed while"));
}

TEST_F(Reading, ADatabaseCopiedOverAnOpenOneDoesNotPassWithItsOwnChecksums) {
  Bytes got(8);
  pack_synthetic(8, 8, 2, path("other.h5"));
  for (const bool read_before : {false, true}) {
    pack_synthetic(8, 8, 1, path("db.h5"));
    const auto database = open_database(path("db.h5"));
    if (read_before) database->load(0, got);
    const auto time = fs::last_write_time(path("db.h5"));
    fs::copy_file(path("other.h5"), path("db.h5"), fs::copy_options::overwrite_existing);
    fs::last_write_time(path("db.h5"), time);
    EXPECT_THAT([&] { database->load(0, got); }, fails(Status::bad_input, "fail their checksum"));
  }
}

TEST_F(Reading, OnlyTheRightBlockPassesItsChecksum) {
  const auto database = open_database(packed(write("in", "same\nsame\n")));
  const Address second = test::address_in(*database, {.index = 1});
  const Layout& layout = layout_of(database->shape());
  const auto extracting = [&](const Bytes& block) {
    return [&, block] { layout.extract(database->shape(), second, {&block, 1}); };
  };
  const Bytes block = database->block(second.location.block);
  EXPECT_EQ(record_of(*database, 1), "same");
  EXPECT_THAT(extracting(database->block(0)), fails(Status::bad_reply, "checksum"));
  EXPECT_THAT(extracting(Bytes(block.size())), fails(Status::bad_reply, "checksum"));
  EXPECT_THAT(extracting(Bytes(3)), fails(Status::bad_reply, "checksum"));
  for (u64 i = 0; i < block.size(); ++i) {
    Bytes damaged = block;
    damaged[i] ^= 0x10;
    EXPECT_THAT(extracting(damaged), fails(Status::bad_reply, "checksum"));
  }
}

TEST_F(Reading, NoFlippedBitGivesAWrongAnswer) {
  const std::vector<std::string> keys{"a", "b/c", "b/d", "e"};
  for (const std::string& key : keys) write("tree/" + key, key + std::string(1500, '.'));
  const fs::path file = packed(path("tree"));

  u64 refused = 0;
  const u64 step = std::getenv("OCTOPIR_FULL") != nullptr ? 1 : 5;
  for (u64 offset = 0; offset < fs::file_size(file); offset += step) {
    flip_bit(file, offset);
    try {
      const DatabaseFile database(file);
      for (u64 i = 0; i < keys.size(); ++i) {
        ASSERT_EQ(index_of(database, keys[i]), i) << offset;
        ASSERT_EQ(record_of(database, i), keys[i] + std::string(1500, '.')) << offset;
      }
    } catch (const Error& error) {
      ASSERT_EQ(error.status(), Status::bad_input) << offset << ": " << error.what();
      ++refused;
    }
    flip_bit(file, offset);
  }
  EXPECT_GT(refused * step, DatabaseFile(file).shape().payload_bytes());
}

TEST_F(Reading, ADirectoryWithRightChecksumsIsStillNotTrusted) {
  const auto forged = [&](u64 offset, u64 length, u64 name_end) {
    const Shape shape{LayoutKind::packed, 1, /*record_bytes=*/4, 1, /*block_bytes=*/16};
    DatabaseWriter writer({shape, /*name_bytes=*/1}, path("db.h5"));
    BlockWriter(writer).finish();
    ArrayWriter(writer, kOffsets).append_as<u64>(offset);
    ArrayWriter(writer, kLengths).append_as<u32>(length);
    ArrayWriter(writer, kNameEnds).append_as<u32>(name_end);
    ArrayWriter(writer, kNames).append(bytes_of("k"));
    writer.commit();
    return [&] {
      const DatabaseFile database(path("db.h5"));
      return record_of(database, index_of(database, "k").value());
    };
  };
  EXPECT_EQ(forged(4, 4, 1)(), std::string(4, '\0'));
  EXPECT_THAT(forged(5, 4, 1), fails(Status::bad_input, "within a block"));
  EXPECT_THAT(forged(0, 5, 1), fails(Status::bad_input, "within a block"));
  EXPECT_THAT(forged(16, 0, 1), fails(Status::bad_input, "within a block"));
  EXPECT_THAT(forged(~u64{0}, 1, 1), fails(Status::bad_input, "within a block"));
  EXPECT_THAT(forged(0, 4, 0), fails(Status::bad_input, "within the names"));
  EXPECT_THAT(forged(0, 4, 2), fails(Status::bad_input, "within the names"));
}

TEST_F(Reading, EveryTruncationIsCalledOne) {
  const fs::path file = packed(write("in", "one\ntwo\n"));
  for (u64 bytes = fs::file_size(file) - 1; bytes >= 8; bytes -= bytes > 200 ? 97 : 1) {
    fs::resize_file(file, bytes);
    EXPECT_THAT([&] { open_database(file); }, fails(Status::bad_input, "is truncated")) << bytes;
  }
}

}  // namespace
}  // namespace octopir
