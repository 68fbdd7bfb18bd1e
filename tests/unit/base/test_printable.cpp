#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace octopir::test {
namespace {

TEST(Printable, EscapesControlsAndStrayBytesButNotLetters) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"é 東京 😀 \xef\xbf\xbd", "é 東京 😀 \xef\xbf\xbd"},
      {"a\x9b!", R"(a\x9b!)"},
      {"\xc2\x9b", R"(\xc2\x9b)"},
      {"\xe2\x80\xae!\xe2\x80\xac", R"(\u202e!\u202c)"},
      {"\xf3\xa0\x81\x81", R"(\U000e0041)"},
      {"\xc0\x9b", R"(\xc0\x9b)"},                  // an escape character, overlong
      {"\xed\xa0\x80", R"(\xed\xa0\x80)"},          // a surrogate
      {"\xf4\x90\x80\x80", R"(\xf4\x90\x80\x80)"},  // past the last character
      {"\xe2\x80!\xe2", R"(\xe2\x80!\xe2)"},        // cut short
  };
  for (const auto& [text, shown] : cases) {
    EXPECT_EQ(printable(text), shown);
    EXPECT_EQ(printable(shown), shown);
  }
  EXPECT_EQ(columns({{"\x1b", "b"}, {"a", "c"}}), "\\x1b  b\na     c\n");
}

TEST(Printable, JsonKeepsItsMeaning) {
  const nlohmann::json value{{"é\x7f\n", "\xc2\x9b\xe2\x80\x8b\xf3\xa0\x81\x81"}};
  const std::string shown = printable_json(value.dump(1));
  EXPECT_EQ(shown, "{\n \"é\\u007f\\n\": \"\\u009b\\u200b\\udb40\\udc41\"\n}");
  EXPECT_EQ(nlohmann::json::parse(shown), value);
}

}  // namespace
}  // namespace octopir::test
