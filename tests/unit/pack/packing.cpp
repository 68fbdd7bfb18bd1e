// Records through pack() and back, at the edges of its buffers.
#include <random>

#include "pack/source.hpp"
#include "scratch.hpp"
#include "store/database_file.hpp"

namespace octopir {
namespace {

class Packing : public Scratch {
 protected:
  /// Packs lines of these lengths, and compares every `step`th record and the last.
  void round_trip(const std::vector<u64>& lengths, std::string_view terminator, u64 step = 1) {
    std::string text;
    std::vector<u64> starts;
    for (const u64 length : lengths) {
      starts.push_back(text.size());
      for (u64 i = 0; i < length; ++i) text += static_cast<char>('!' + text.size() % 211);
      text += terminator;
    }
    const DatabaseFile database(packed(write("in", text)));
    database.check();
    ASSERT_EQ(database.shape().records, lengths.size());
    for (u64 i = (lengths.size() - 1) % step; i < lengths.size(); i += step) {
      ASSERT_TRUE(record_of(database, i) == text.substr(starts[i], lengths[i])) << "record " << i;
    }
  }
};

TEST_F(Packing, RandomLengths) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 30; ++trial) {
    std::vector<u64> lengths(1 + random() % 60);
    for (u64& length : lengths) length = random() % (u64{1} << random() % 10);
    round_trip(lengths, trial % 2 == 0 ? "\n" : "\r\n");
  }
}

TEST_F(Packing, MoreLinesThanAnyBufferHolds) {
  std::vector<u64> lengths(kMiB + 64 * kKiB);
  for (u64 i = 0; i < lengths.size(); ++i) lengths[i] = i * i % 13;
  round_trip(lengths, "\n", 16'381);
}

TEST_F(Packing, BlocksRoundTheSizeOfTheWriteBuffer) {
  for (const u64 longest : {8 * kMiB - 8, 8 * kMiB - 7, 8 * kMiB + 1}) {
    round_trip({3, longest, 0, 5}, "\n");
  }
}

TEST_F(Packing, CrlfAcrossTwoReads) { round_trip({256 * kKiB - 1, 0, 2}, "\r\n"); }

TEST_F(Packing, FindsEveryNameAndNoOther) {
  std::vector<std::string> keys{"a", "a b", "a.b", "ab/c", "ab0", "b\nc", "\xC3\xA9", "\xFF"};
  for (int i = 0; i < 400; ++i) keys.push_back(std::string(200, 'n') + std::to_string(i));
  std::ranges::sort(keys);
  for (const std::string& key : keys) write("tree/" + key, key);

  const auto database = open_database(packed(path("tree")));
  ASSERT_EQ(database->shape().records, keys.size());
  for (u64 i = 0; i < keys.size(); ++i) ASSERT_EQ(index_of(*database, keys[i]), i);
  EXPECT_EQ(record_of(*database, keys.size() - 1), "\xFF");
  for (const std::string key : {"", "A", "a ", "ab", "ab/", "ab/cd", "./a", "n", "\xFF\xFF"}) {
    EXPECT_EQ(index_of(*database, key), std::nullopt) << key;
  }
}

TEST_F(Packing, AnInputThatChangesBetweenPassesIsCaught) {
  for (const std::string changed : {"ONE\ntwo\n", "one\n", "one\ntwo\nthree\n"}) {
    const fs::path file = write("tree/in", "one\ntwo\n");
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
    Findings findings;
    const std::array sources{open_lines({file}, path("db.h5"), findings), open_files(path("tree"))};
    write("tree/in", changed);
    for (const auto& source : sources) {
      EXPECT_THAT([&] { source->read({.bytes = 3}, 0); },
                  fails(Status::bad_input, "in changed while"));
    }
  }
}

}  // namespace
}  // namespace octopir
