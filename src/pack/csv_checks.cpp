#include "pack/csv_checks.hpp"

#include <algorithm>

#include "pack/csv_separator.hpp"
#include "pack/values.hpp"

namespace octopir::csv {
namespace {

constexpr std::string_view kJoinedLines = "in which quotes join lines that each look like a row";
constexpr Doubt kJoined{kJoinedLines,
                        "if they are rows, give --quotes none, and if not, --quotes rfc"};
constexpr Doubt kJoinedTabs{kJoinedLines,
                            "if they are rows, give --quotes none (or --format lines --separator "
                            "tab), and if not, --quotes rfc"};
constexpr Doubt kLikeQuoting{
    "with text after the closing quote of a field, which is read as it stands, quotes and all",
    "double each quote within a quoted field, or check --quotes and --separator"};
constexpr Doubt kWiderThanHeader{
    "with more fields than its header, as when lines are joined or a value lacks quotes",
    "mend the file, or check --separator and --quotes"};
constexpr Doubt kWider{
    "with more fields than the others, as when lines are joined or a value lacks quotes",
    "mend the file, or check --separator"};
constexpr Doubt kNarrower{"with fewer fields than the others",
                          "mend the file, or check --separator", Doubt::Matters::if_rare};
constexpr Doubt kUnsplit{"without the separator, as a note or a row that has another one",
                         "mend the file, or check --separator"};
constexpr Doubt kOtherSeparator{"that another separator would fit as well",
                                "mend the file, or say which with --separator"};
constexpr Doubt kShortWithOther{"with too few fields, and another separator in or before the key",
                                "mend the file, or check --separator"};
constexpr Doubt kCutAtColon{"in which an address or a time is cut at its colons",
                            "give --format lines to keep lines whole, or else --separator :"};
constexpr Doubt kRunOfSpaces{"with a tab, or with spaces that make an empty field",
                             "to split at runs of those, give --separator whitespace"};
constexpr std::string_view kSplitOrNot =
    "if that separates columns, give it as --separator (or the word whitespace), and if not, give "
    "--format lines --separator none";
constexpr Doubt kWholeLine{
    "whose whole line is the key, though it has a comma, semicolon, bar or colon, or is a hosts "
    "line",
    kSplitOrNot};
constexpr Doubt kWholeLinesMostly{
    "whose whole line is the key, though it has a space or a separator", kSplitOrNot,
    Doubt::Matters::if_usual};
constexpr Doubt kLikeHeader{"like its header, as when files are joined, which is kept as data",
                            "remove it, or check --header-row"};
constexpr Doubt kLikeComment{"with '#' at the start, kept as data",
                             "give --comment '#' to skip such lines, or else --comment none"};

const Doubt* doubt_about_whole_line(std::string_view key, std::string_view line) {
  if (!has_one_of<',', ';', '|', ':', ' '>(key) || line.starts_with('"')) return nullptr;
  if (!is_url(key) && key.find_first_of(",;|") != key.npos) return &kWholeLine;
  if (key.find(':') != key.npos && !has_own_colons(key)) return &kWholeLine;
  const u64 space = key.find(' ');
  if (space != key.npos && is_ip_address(key.substr(0, space))) return &kWholeLine;
  // URLs may have commas, but if most do, the commas start a second column.
  return space == key.npos && key.find_first_of(",;|") == key.npos ? nullptr : &kWholeLinesMostly;
}

}  // namespace

RowChecks::RowChecks(const Dialect& dialect, const PackOptions& options, Doubts& doubts)
    : dialect_(dialect), options_(options), doubts_(doubts), narrowest_(dialect.width) {}

void RowChecks::check_part(const Line& line, const Splitter& row, bool is_last) {
  if (options_.quotes) return;
  Splitter unquoted({.separator = dialect_.syntax.separator, .quotes = Quotes::none});
  unquoted.take(line);
  if (line.number == row.first_line()) {
    first_part_ = line.text;
    widest_part_ = 0;
  } else if (!unquoted.is_blank()) {
    // A postal address. A row would have quotes around that comma, and they would end the field.
    const bool is_prose = !is_last && !dialect_.syntax.padded && dialect_.syntax.separator == ',' &&
                          line.text.find(", ") != std::string_view::npos;
    if (!is_prose) widest_part_ = std::max(widest_part_, unquoted.size());
  }
  if (is_last && widest_part_ >= std::min(narrowest_, std::max<u64>(row.size(), 2))) {
    doubts_.raise(dialect_.syntax.separator == '\t' ? kJoinedTabs : kJoined, row.first_line(),
                  first_part_);
  }
}

void RowChecks::check(const Splitter& row, std::string_view text, bool is_hosts_line) {
  const auto raise = [&](const Doubt* doubt) {
    if (doubt != nullptr) doubts_.raise(*doubt, row.first_line(), text);
  };
  if (!options_.comment && comment_in(text, "#")) return raise(&kLikeComment);
  if (!is_hosts_line) raise(doubt_about_width(row));
  raise(hides_key(row) ? &kShortWithOther : doubt_about_separator(row, text));
  if (row.phrase() > Splitter::Phrase::plain) raise(&kLikeQuoting);
  if (repeats_header(row)) raise(&kLikeHeader);
  narrowest_ = std::min(narrowest_, std::max<u64>(row.size(), 2));
}

const Doubt* RowChecks::doubt_about_width(const Splitter& row) const {
  if (row.size() < dialect_.width) return row.size() == 1 ? &kUnsplit : &kNarrower;
  if (dialect_.header_width == 0) return row.size() > dialect_.width ? &kWider : nullptr;
  // A separator at the end of every row makes a column with no name and no values.
  bool wider = row.size() > std::max(dialect_.width, dialect_.header_width);
  for (u64 i = dialect_.header_width; i < row.size(); ++i) wider = wider || !row[i].empty();
  return wider ? &kWiderThanHeader : nullptr;
}

const Doubt* RowChecks::doubt_about_separator(const Splitter& row, std::string_view text) const {
  const char separator = dialect_.syntax.separator;
  if (separator == ' ') {
    for (u64 i = 0; i < row.size(); ++i) {
      if (row[i].empty() || row[i].find('\t') != text.npos) return &kRunOfSpaces;
    }
  }
  if (!dialect_.separator_is_guess) return nullptr;
  if (dialect_.width == 1) {
    if (dialect_.key_columns.empty()) return nullptr;
    const Doubt* doubt = doubt_about_whole_line(row[0], text);
    // Whoever calls it a list expects a few lines with such marks, but not most.
    return doubt != nullptr && options_.format == "lines" ? &kWholeLinesMostly : doubt;
  }
  if (separator == ':' && has_own_colons(text)) return &kCutAtColon;
  // Values seldom hold tabs, so one is proof enough.
  if (row.size() == 1 || text.starts_with('"') || separator == '\t') return nullptr;
  if (!has_one_of<',', ';', '\t', '|'>(row[0])) return nullptr;
  const auto fits = [&](char other) {
    return row[0].find(other) != text.npos &&
           std::cmp_equal(std::ranges::count(text, other) + 1, dialect_.width);
  };
  return std::ranges::any_of(kLikelySeparators, fits) ? &kOtherSeparator : nullptr;
}

/// Where short rows are the habit, their width alone gets no warning.
bool RowChecks::hides_key(const Splitter& row) const {
  if (row.size() == 1 || row.size() >= dialect_.width || dialect_.key_columns.empty()) return false;
  const auto is_other = [&](char c) {
    return c != dialect_.syntax.separator && kLikelySeparators.find(c) != std::string_view::npos;
  };
  for (u64 i = 0; i <= std::ranges::max(dialect_.key_columns); ++i) {
    if (std::ranges::any_of(row[i], is_other)) return true;
  }
  return false;
}

bool RowChecks::repeats_header(const Splitter& row) const {
  const std::vector<std::string>& names = dialect_.columns;
  u64 same = 0;
  while (same < std::min<u64>(names.size(), row.size()) && row[same] == names[same]) ++same;
  return same > 1 && same == names.size();
}

}  // namespace octopir::csv
