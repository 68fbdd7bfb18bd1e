#include "pack/csv_dialect.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "layout/key_form.hpp"
#include "pack/csv_header.hpp"
#include "pack/csv_separator.hpp"
#include "pack/options.hpp"
#include "pack/remarks.hpp"
#include "pack/values.hpp"

namespace octopir::csv {
namespace {

Quotes quotes_from(const PackOptions& options) {
  if (options.quotes == "none") return Quotes::none;
  return options.quotes == "backslash" ? Quotes::backslash : Quotes::rfc;
}

u64 usual_width(const Sample& sample) {
  return 2 * sample.split < sample.counted ? 1 : sample.width;
}

const SampleRow& stated_header(const Sample& sample, u64 line, const std::string& name) {
  for (const auto* rows : {&sample.comments_above, &sample.rows}) {
    if (!rows->empty() && rows->front().line == line && rows->front().filled() > 0) {
      return rows->front();
    }
  }
  fail(Status::bad_input, "line {} of {} is empty, missing or no whole row; check --header-row",
       line, name);
}

/// No column is called by a hash or by an address. Version 1 goes on taking such a row for the
/// header, or its digests would change.
bool is_plainly_data(const SampleRow& row, char separator, const PackOptions& options) {
  constexpr u64 kFewestDigits = 6;  // "add" and "e164" are names
  if (!is_paged(options) || options.keys.empty() || key_name(options)) return false;
  if (is_blank_separator(separator) && is_ip_address(row.fields[0])) return true;
  const auto is_hex_key = [&](const std::string& key) {
    const u64 column = column_number(key).value_or(1) - 1;
    std::string form;
    return column < row.size() && paged::put_key_form({.hex = true}, row.fields[column], form) &&
           form.size() >= kFewestDigits;
  };
  return options.key_type == "hex" && std::ranges::any_of(options.keys, is_hex_key);
}

void tell_of_header(const Sample& sample, const HeaderGuess& guess, const std::string& name) {
  const SampleRow& header = *guess.row;
  const SampleRow& first = sample.rows.front();
  const u64 above = std::ranges::count_if(
      sample.rows, [&](const SampleRow& row) { return row.line < header.line; });
  if (above > 0) {
    (guess.is_sure ? note : warn)(
        fmt::format("{0}: skipped {1} above the header, from {2} in line {4}; if the header is not "
                    "line {3}, give "
                    "--header-row or --no-header, and if it is, --header-row {3}",
                    name, counted(above, "row"), excerpt(first.text), header.line, first.line));
  } else if (!guess.is_sure) {
    warn(
        fmt::format("{0}: took line {1} for the header ({2}); if that row is data, give "
                    "--no-header, and if not, --header-row {1}",
                    name, header.line, excerpt(header.text)));
  }
}

u64 find_key_column(const Sample& sample, const SampleRow& header, const Dialect& dialect,
                    const std::string& key, const std::string& name) {
  const std::optional<u64> number = column_number(key);
  if (number && (header.size() == 0 || *number <= header.size())) return *number - 1;
  const std::vector<u64> found = header.columns_named(key);
  if (found.size() == 1) return found[0];
  if (found.size() > 1) {
    fail(Status::bad_input, "columns {} and {} of {} are both called {}; give --key a number",
         found[0] + 1, found[1] + 1, name, excerpt(key));
  }
  std::string remedy =
      "give one of those, or a number from 1, or set --separator (a character, tab or whitespace)";
  const auto below = std::ranges::find_if(
      sample.rows, [&](const SampleRow& row) { return !row.columns_named(key).empty(); });
  if (const std::string close = nearest(key, dialect.columns); !close.empty() && !is_value(key)) {
    remedy = fmt::format("did you mean {}?", excerpt(close));
  } else if (below != sample.rows.end() && !number) {
    remedy = fmt::format("line {0} has that name, so if it is the header, give --header-row {0}",
                         below->line);
  }
  fail(Status::bad_input, "{} has no column {}: its header has {}; {}", name, excerpt(key),
       listed_excerpts(dialect.columns), remedy);
}

}  // namespace

u64 lines_above_header(const PackOptions& options) { return options.header_row.value_or(1) - 1; }

Dialect find_dialect(std::span<const Line> lines, const std::string& name,
                     const PackOptions& options) {
  Dialect dialect;
  std::optional<char> separator;
  if (const std::string_view first = lines.empty() ? "" : lines[0].text;
      first.size() == 5 && first.starts_with("sep=") && first[4] != '"') {  // for Excel
    separator = first[4];
    dialect.unread_lines = lines[0].number;
    lines = lines.subspan(1);
  }
  if (options.separator) separator = separator_from(*options.separator);
  const Sample sample =
      sample_table(lines, {.quotes = quotes_from(options), .comment = comment_mark(options)},
                   separator, options, name);
  dialect.syntax = sample.syntax;
  dialect.separator_is_guess = !separator;
  if (dialect.syntax.padded) note(name + ": fields have spaces around them, which are dropped");

  SampleRow header;
  HeaderGuess guess;
  if (options.header_row) {
    header = stated_header(sample, *options.header_row, name);
  } else if (has_header(options)) {
    guess = guess_header(sample, key_name(options));
    if (guess.row == nullptr) return dialect;  // reading it will show why there is no row
    if (is_plainly_data(*guess.row, dialect.syntax.separator, options)) {
      guess = {};
    } else {
      header = *guess.row;
    }
    // Any row of data may have words where the others have numbers, and its key would be lost.
    if (!options.keys.empty() && !key_name(options)) guess.is_sure = false;
  }
  dialect.header_line = header.line;
  if (!options.columns.empty()) header.fields = options.columns;
  dialect.header_width = header.size();
  for (const std::string& field : header.fields) dialect.columns.emplace_back(trimmed(field));
  while (!dialect.columns.empty() && dialect.columns.back().empty()) dialect.columns.pop_back();
  // Rows may be wider than their header, but only as a habit.
  const bool has_habit = dialect.columns.empty() || 2 * sample.regular > sample.counted;
  dialect.width = std::max<u64>(dialect.columns.size(), has_habit ? usual_width(sample) : 1);
  if (dialect.width == 1) dialect.syntax.inline_comments = true;

  for (const std::string& key : options.keys) {
    dialect.key_columns.push_back(find_key_column(sample, header, dialect, key, name));
  }
  if (guess.row != nullptr) tell_of_header(sample, guess, name);
  return dialect;
}

Dialect dialect_of_list(std::span<const Line> lines, const PackOptions& options) {
  Dialect dialect;
  // A hexadecimal key may have colons, so a count would pass for more of its digits.
  const bool has_counts = options.key_type == "hex" &&
                          2 * std::ranges::count_if(lines, is_hash_and_count, &Line::text) >=
                              std::max<std::ptrdiff_t>(1, std::ssize(lines));
  const char separator = options.separator ? separator_from(*options.separator)
                         : has_counts      ? ':'
                                           : kNoSeparator;
  dialect.syntax = {.separator = separator,
                    .quotes = Quotes::none,
                    .comment = comment_mark(options),
                    .inline_comments = separator == kNoSeparator || is_blank_separator(separator)};
  dialect.separator_is_guess = !options.separator && options.key_type != "hex";
  dialect.width = usual_width(Sample(lines, dialect.syntax));
  for (const std::string& key : options.keys) {
    dialect.key_columns.push_back(column_number(key).value_or(1) - 1);
  }
  return dialect;
}

}  // namespace octopir::csv
