// A digest must not depend on whether the build had libcsv.
#include "pack/csv_splitter.hpp"

#include <gtest/gtest.h>

#include <random>

namespace octopir::csv {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// The rows of a text that arrives in two parts. If it is refused, a last row says so.
Rows rows_of(decltype(splitter) make, Syntax syntax, std::string_view text, u64 cut) {
  Rows rows;
  const auto reader = make(syntax, [&](const Fields& fields) {
    rows.emplace_back();
    for (u64 i = 0; i < fields.size(); ++i) rows.back().emplace_back(fields[i]);
  });
  if (!reader->feed(text.substr(0, cut)) || !reader->feed(text.substr(cut))) {
    rows.push_back({"refused"});
  }
  return rows;
}

TEST(CsvSplitter, QuotesAndLineEndings) {
  const Rows expected{{"a,\r\n\"b", " 5\" ", ""}, {}, {"", "c"}, {"refused"}};
  for (const auto make : {splitter, own_splitter}) {
    EXPECT_EQ(rows_of(make, {}, "\"a,\r\n\"\"b\", 5\" ,\r\n\"\",c\r\"d\"e\n", 6), expected);
  }
}

TEST(CsvSplitter, BothSplittersAgree) {
  if (!has_libcsv()) GTEST_SKIP() << "this build has no libcsv";
  constexpr std::string_view kAlphabet{"ab,,\"\"  \t\r\n\0", 12};
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 100'000; ++trial) {
    const Syntax syntax{.separator = ",,\t "[random() % 4], .padded = random() % 2 == 0};
    std::string text(random() % 14, ' ');
    for (char& c : text) c = kAlphabet[random() % kAlphabet.size()];
    text += '\n';
    const u64 cut = random() % text.size();
    ASSERT_EQ(rows_of(splitter, syntax, text, cut), rows_of(own_splitter, syntax, text, cut))
        << testing::PrintToString(text) << " split at '" << syntax.separator << "', padded "
        << syntax.padded;
  }
}

}  // namespace
}  // namespace octopir::csv
