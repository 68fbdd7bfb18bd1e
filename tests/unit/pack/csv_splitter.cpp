#include "pack/csv_splitter.hpp"

#include <gtest/gtest.h>

namespace octopir::csv {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// A last row says if the text is refused, or ends within a row.
Rows rows_of(const Syntax& syntax, std::string_view text) {
  Rows rows;
  Splitter splitter(syntax);
  Splitter::Got got = Splitter::Got::row;
  for (u64 number = 1; !text.empty() && got != Splitter::Got::fault; ++number) {
    const u64 end = text.find('\n');
    got = splitter.take({text.substr(0, end), "\n", number});
    text.remove_prefix(end + 1);
    if (got != Splitter::Got::row) continue;
    rows.emplace_back();
    for (u64 i = 0; i < splitter.size(); ++i) rows.back().emplace_back(splitter[i]);
  }
  if (got == Splitter::Got::fault) rows.push_back({"refused"});
  if (got == Splitter::Got::part) rows.push_back({"open"});
  return rows;
}

TEST(CsvSplitter, Quotes) {
  EXPECT_EQ(rows_of({}, "\"a,\n\n\"\"b\", 5\" ,\n\"\",c\n\"d\n"),
            (Rows{{"a,\n\n\"b", " 5\" ", ""}, {"", "c"}, {"open"}}));
  EXPECT_EQ(rows_of({.quotes = Quotes::none}, "\"a,b\"\n"), (Rows{{"\"a", "b\""}}));
}

TEST(CsvSplitter, AFieldThatStartsWithAQuotedPhraseStands) {
  EXPECT_EQ(rows_of({}, "\"Hi\" she said,\"a, \"\"b\"\"\" c,d\n\"e\nf\" g\n"),
            (Rows{{"\"Hi\" she said", "\"a, \"\"b\"\"\" c", "d"}, {"refused"}}));
}

TEST(CsvSplitter, Backslashes) {
  EXPECT_EQ(rows_of({.quotes = Quotes::backslash}, "\"a\\\"b\\\\\",c\\,d,C:\\temp,e\\\nf\n"),
            (Rows{{"a\"b\\", "c,d", "C:\\temp", "e\nf"}}));
}

TEST(CsvSplitter, Padding) {
  EXPECT_EQ(rows_of({.padded = true}, " a b , \" c\" ,  \n"), (Rows{{"a b", " c", ""}}));
}

TEST(CsvSplitter, WhiteSpaceAndComments) {
  const Syntax syntax{.separator = kWhiteSpace, .comment = "#", .inline_comments = true};
  EXPECT_EQ(rows_of(syntax, "\t# \"a\n  b \t c#d\t# e\n\"f # g\" h \n"),
            (Rows{{"b", "c#d"}, {"f # g", "h"}}));
  EXPECT_EQ(rows_of({.comment = "#"}, "#a\n\"b\n#c\",d #e\n"), (Rows{{"b\n#c", "d #e"}}));
}

}  // namespace
}  // namespace octopir::csv
