// What separates a table's fields, when no option says so.
#pragma once

#include "pack/csv_sample.hpp"

namespace octopir::csv {

/// The likely ones, in the order of preference. A colon is taken only if none of them fits.
inline constexpr std::string_view kLikelySeparators = ",;\t|";

/// The first rows under `separator`, or under the one that fits them best. Refuses to choose
/// between two that fit alike, and warns of a close second.
Sample sample_table(std::span<const Line> lines, Syntax syntax, std::optional<char> separator,
                    const PackOptions& options, const std::string& name);

/// What an option names: a character, "tab", "whitespace" or "none". Anything else is bad input.
char separator_from(const std::string& option);

/// The reverse.
inline std::string option_for(char separator) {
  if (separator == kNoSeparator) return "none";
  return separator == kWhiteSpace ? "whitespace" : std::string(1, separator);
}

/// "comma (',')", "tab".
std::string name_of_separator(char separator);

}  // namespace octopir::csv
