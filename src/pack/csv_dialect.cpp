#include "pack/csv_dialect.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/log.hpp"
#include "base/text.hpp"
#include "layout/keyed.hpp"
#include "pack/text_input.hpp"

namespace octopir::csv {
namespace {

using Row = std::vector<std::string>;

constexpr std::string_view kSpaces = " \t\r\n\x1A";  // DOS ended files with the last
constexpr u64 kSampleRows = 200;

std::string trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpaces)));
  return std::string(text.substr(0, text.find_last_not_of(kSpaces) + 1));
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Some programs write the header as a comment.
std::string without_hash(std::string_view name) {
  return trimmed(name.substr(name.starts_with('#') ? 1 : 0));
}

/// The columns with this name, or failing that, with this name loosely written.
std::vector<u64> columns_named(const Row& row, const std::string& name) {
  std::vector<u64> found;
  for (const bool loosely : {false, true}) {
    const KeyRule rule{.ignore_case = loosely};
    const std::string wanted = keyed::canonical(rule, trimmed(name));
    for (u64 i = 0; i < row.size(); ++i) {
      const auto is_wanted = [&](const std::string& text) {
        return keyed::canonical(rule, text) == wanted;
      };
      if (is_wanted(trimmed(row[i])) || (loosely && i == 0 && is_wanted(without_hash(row[i]))))
        found.push_back(i);
    }
    if (!found.empty()) break;
  }
  return found;
}

/// The first rows of the file that are not blank, as one syntax reads them.
class Reading {
 public:
  Reading(std::string_view head, Syntax tried, const PackOptions& options) : syntax(tried) {
    const auto reader = splitter(syntax, [&](const Fields& fields) {
      if (is_blank(fields.text) || rows.size() == kSampleRows) return;
      Row& row = rows.emplace_back();
      for (u64 i = 0; i < fields.size(); ++i) row.emplace_back(fields[i]);
    });
    malformed = !reader->feed(head) || !reader->feed("\n");
    if (options.key && !column_number(*options.key)) name_ = *options.key;
    find_width();
    if (options.header) find_header();
  }

  /// How well it fits, or nothing if the separator does not separate most rows.
  std::optional<std::array<u64, 3>> score() const {
    if (rows.empty() || rows[first].size() == 1) return std::nullopt;
    const u64 split = std::ranges::count_if(rows, [](const Row& row) { return row.size() > 1; });
    if (!has_name(rows[first]) && 2 * split < rows.size()) return std::nullopt;
    return {{has_name(rows[first]) ? 1U : 0U, split, regular_}};
  }

  /// Colons are also part of URLs, times and hardware addresses.
  bool fits_colons() const {
    const auto is_short = [](const std::string& field) { return field.size() <= 2; };
    const auto is_one_value = [&](const Row& row) {
      return row[1].starts_with("//") || std::ranges::all_of(row, is_short);
    };
    return score() && regular_ == rows.size() && !std::ranges::all_of(rows, is_one_value);
  }

  bool is_padded() const {
    const auto padded = [](const std::string& field) { return field.starts_with(' '); };
    return score() && std::all_of(rows[first].begin() + 1, rows[first].end(), padded);
  }

  bool has_name(const Row& row) const { return name_ && !columns_named(row, *name_).empty(); }

  Syntax syntax;
  std::vector<Row> rows;
  u64 first = 0;  ///< the header, or without one the first row
  bool malformed = false;

 private:
  void find_width() {
    std::map<u64, u64> counts;
    for (const Row& row : rows) {
      if (row.size() == 1 || ++counts[row.size()] < regular_) continue;
      width_ = row.size();
      regular_ = counts[width_];
    }
    if (2 * regular_ < rows.size() && !name_) width_ = 1;
  }

  /// A title, a comment or a note on the export is narrower than the table, or mostly empty.
  bool is_title(const Row& row) const {
    if (name_ && (row.size() < width_ || row[0].starts_with('#'))) return true;
    const u64 filled = row.size() - std::ranges::count_if(row, is_blank);
    return row.size() + 1 < width_ || (!is_blank(row[0]) && 2 * filled <= width_);
  }

  void find_header() {
    const auto table = std::ranges::find_if_not(rows, std::bind_front(&Reading::is_title, this));
    const auto named = std::ranges::find_if(rows, std::bind_front(&Reading::has_name, this));
    // A header can look like a title, and a title can be the key's name.
    const bool table_has_name = table != rows.end() && has_name(*table);
    const auto header = table_has_name ? table : std::min(named, table);
    const bool no_table = name_ && named == rows.end() && 2 * regular_ < rows.size();
    if (header != rows.end() && !no_table) first = header - rows.begin();
  }

  std::optional<std::string> name_;  ///< of the key's column
  u64 width_ = 1;                    ///< the commonest among rows of several fields
  u64 regular_ = 0;                  ///< rows of that width
};

Reading read_with(char separator, std::string_view head, const PackOptions& options) {
  const Reading plain(head, {separator, false}, options);
  return plain.is_padded() ? Reading(head, {separator, true}, options) : plain;
}

Reading guess(std::string_view head, const std::string& name, const PackOptions& options) {
  std::vector<Reading> readings;
  for (const char separator : {',', ';', '\t', '|'}) {
    readings.push_back(read_with(separator, head, options));
  }
  std::ranges::stable_sort(readings, std::greater{}, &Reading::score);
  if (!readings[0].score()) {
    const Reading colon = read_with(':', head, options);
    return colon.fits_colons() ? colon : readings[0];
  }
  if (readings[0].score() == readings[1].score()) {
    fail(Status::bad_input, "{} could be separated by {} or by {}; say which with --separator",
         name, name_of_separator(readings[0].syntax.separator),
         name_of_separator(readings[1].syntax.separator));
  }
  return readings[0];
}

u64 find_key_column(const Reading& reading, const Row& header, const std::string& key,
                    const std::string& name) {
  const std::optional<u64> number = column_number(key);
  if (number && (header.empty() || *number <= reading.rows[reading.first].size())) {
    return *number - 1;
  }
  const std::vector<u64> found = columns_named(header, key);
  if (found.size() == 1) return found[0];
  if (found.size() > 1) {
    fail(Status::bad_input, "columns {} and {} of {} are both called {}; give --key a number",
         found[0] + 1, found[1] + 1, name, excerpt(key));
  }
  std::string remedy = "give one of those, or a number from 1, or set --separator";
  if (const std::string close = nearest(key, header); !close.empty() && !is_digits(key)) {
    remedy = fmt::format("did you mean {}?", excerpt(close));
  } else if (std::ranges::any_of(reading.rows, std::bind_front(&Reading::has_name, &reading))) {
    remedy = "a row further down has that name, so if it is the header, remove the rows above it";
  }
  fail(Status::bad_input, "{} has no column {}: its header has {}; {}", name, excerpt(key),
       listed_columns(header), remedy);
}

Row take_header(const Reading& reading, const std::string& name) {
  if (reading.first > 0) {
    note(fmt::format("{}: skipped {} above the header, from {}", name,
                     counted(reading.first, "row"), excerpt(reading.rows[0][0])));
  }
  Row header;
  for (const std::string& field : reading.rows[reading.first]) header.push_back(trimmed(field));
  while (header.back().empty()) header.pop_back();
  return header;
}

}  // namespace

Dialect find_dialect(std::string_view head, const std::string& name, const PackOptions& options) {
  Dialect dialect;
  std::optional<char> separator;
  if (const std::string_view first = head.substr(0, head.find_first_of("\r\n"));
      first.size() == 5 && first.starts_with("sep=") && first[4] != '"') {  // for Excel
    separator = first[4];
    head.remove_prefix(first.size());
    dialect.skipped_rows = 1;
  }
  if (options.separator) separator = separator_from(*options.separator);
  const Reading reading =
      separator ? read_with(*separator, head, options) : guess(head, name, options);
  dialect.syntax = reading.syntax;
  if (dialect.syntax.padded) note(name + ": fields have spaces around them, which are dropped");

  if (options.header) {
    if (reading.rows.empty() && is_blank(head)) {
      fail(Status::bad_input, "{} is empty: there is nothing to pack", name);
    }
    if (reading.rows.empty()) {
      fail(Status::bad_input, "{} has no header{}; check --separator, or give --no-header", name,
           reading.malformed ? ": its first row has text after a closing quote"
                             : ": its first row is blank, or has a quote that is not closed");
    }
    dialect.header = take_header(reading, name);
    dialect.skipped_rows += reading.first + 1;
    const bool named = reading.has_name(dialect.header);
    if (!named && std::ranges::any_of(dialect.header, is_digits)) {
      warn(fmt::format("the header of {} has a number in it; if that row is data, give --no-header",
                       name));
    }
  }
  if (options.key) {
    dialect.key_column = find_key_column(reading, dialect.header, *options.key, name);
  }
  return dialect;
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(kSpaces) == std::string_view::npos;
}

char separator_from(const std::string& option) {
  if (option == "tab" || option == "\\t") return '\t';
  if (option.size() != 1 || option.find_first_of("\"\r\n") != std::string::npos) {
    fail(Status::bad_input, "{} cannot be a separator; give one character, or the word tab",
         excerpt(option));
  }
  return option[0];
}

std::string name_of_separator(char separator) {
  if (separator == '\t') return "tab";
  const std::map<char, const char*> names{
      {',', "comma"}, {';', "semicolon"}, {':', "colon"}, {'|', "bar"}, {' ', "space"}};
  const std::string itself = excerpt({&separator, 1});
  return names.contains(separator) ? fmt::format("{} ({})", names.at(separator), itself) : itself;
}

std::optional<u64> column_number(const std::string& key) {
  u64 number = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), number);
  if (error != std::errc{} || end != key.data() + key.size() || number == 0) return std::nullopt;
  return number;
}

std::string excerpt(std::string_view text) {
  u64 shown = std::min<u64>(text.size(), 72);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;
  const bool valid = is_utf8(text.substr(0, shown));
  std::string start;
  for (const char c : printable(text.substr(0, shown))) {
    const u8 byte = c;
    start += valid || byte < 0x80 ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return fmt::format("'{}{}'", start, shown < text.size() ? "..." : "");
}

std::string listed_columns(std::span<const std::string> names) {
  constexpr u64 kShown = 16;
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min<u64>(names.size(), kShown))) {
    shown.push_back(excerpt(name));
  }
  if (names.size() > kShown) shown.push_back(with_commas(names.size() - kShown) + " more");
  return listed(shown, "and");
}

}  // namespace octopir::csv
