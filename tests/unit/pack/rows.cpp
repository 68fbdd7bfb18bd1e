// What a layout gets from the readers of rows.
#include "pack/rows.hpp"

#include "scratch.hpp"

namespace octopir {
namespace {

using Texts = std::vector<std::string>;

class ReadingRows : public Scratch {
 protected:
  /// Each key as "value=spelling".
  Texts keys_of(const PackOptions& options) {
    Texts keys;
    const auto add = [&](const Row& row) {
      for (const RowKey& key : row.keys) {
        keys.push_back(fmt::format("{}={}", key.value,
                                   row.text.substr(key.spelled.begin, key.spelled.size())));
      }
    };
    columns_ = read_rows(options, choose_format(options), add).columns;
    return keys;
  }

  Texts columns_;
};

TEST_F(ReadingRows, SeveralColumnsAreKeys) {
  EXPECT_EQ(keys_of({.input = write("t.csv", "id;x;name\n1;a;5\" b\n"), .keys = {"name", "1"}}),
            (Texts{"5\" b=5\"\" b", "1=1"}));
  EXPECT_EQ(columns_, (Texts{"id", "x", "name"}));
}

TEST_F(ReadingRows, SeveralFieldsAreKeys) {
  EXPECT_EQ(keys_of({.input = write("t.jsonl", R"({"a": {"b": 1.50}, "c": "x\/y"})"),
                     .keys = {"c", "a.b"}}),
            (Texts{"x/y=x\\/y", "1.50=1.50"}));
}

TEST_F(ReadingRows, EachNameOfAHostsLineIsAKey) {
  EXPECT_EQ(keys_of({.input = write("hosts", "::1\ta  b # c\n"),
                     .format = "lines",
                     .comment = "#",
                     .keys = {"2"},
                     .separator = "whitespace"}),
            (Texts{"a=a", "b=b"}));
}

}  // namespace
}  // namespace octopir
