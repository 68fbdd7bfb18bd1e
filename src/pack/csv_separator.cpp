#include "pack/csv_separator.hpp"

#include <algorithm>
#include <map>

#include "pack/csv_header.hpp"
#include "pack/options.hpp"
#include "pack/remarks.hpp"
#include "pack/values.hpp"

namespace octopir::csv {
namespace {

/// The sample under one separator, and how well that fits.
struct Reading {
  Reading(std::span<const Line> lines, const Syntax& syntax, const PackOptions& options)
      : sample(lines, syntax) {
    if (sample.rows.empty()) return;
    const std::optional<std::string> key = key_name(options);
    const bool guessing = has_header(options) && !options.header_row;
    const SampleRow& top = guessing ? *guess_header(sample, key).row : sample.rows[0];
    named = options.columns.empty() ? key && !top.columns_named(*key).empty()
                                    : sample.width == options.columns.size();
    // One odd line decides nothing, even if it is the first.
    const bool most_split = 2 * sample.split > sample.counted;
    fits = top.size() == 1 ? !has_header(options) && most_split
                           : named || 2 * sample.split >= sample.counted;
    const auto is_padded = [](const std::string& field) { return field.starts_with(' '); };
    padded =
        fits && top.size() > 1 && std::all_of(top.fields.begin() + 1, top.fields.end(), is_padded);
  }

  std::array<u64, 4> score() const {
    if (!fits) return {};
    return {1, named ? 1U : 0U, sample.split, sample.regular};
  }

  Sample sample;
  bool named = false;  ///< it shows the columns that the options name
  bool fits = false;
  bool padded = false;
};

Reading read_with(char separator, std::span<const Line> lines, Syntax syntax,
                  const PackOptions& options) {
  syntax.separator = separator;
  syntax.inline_comments = is_blank_separator(separator);
  Reading reading(lines, syntax, options);
  syntax.padded = true;
  return reading.padded ? Reading(lines, syntax, options) : reading;
}

/// Most rows must have as many, and not as part of an address or a time.
bool colons_separate(const Reading& reading) {
  const auto is_short = [](const std::string& field) { return field.size() <= 2; };
  u64 rows = 0;
  bool all_like_times = true;
  for (const SampleRow& row : reading.sample.rows) {
    if (row.size() != reading.sample.width || row.is_remark() || has_own_colons(row.text)) continue;
    ++rows;
    all_like_times = all_like_times && std::ranges::all_of(row.fields, is_short);
  }
  return reading.fits && 2 * rows > reading.sample.counted && !all_like_times;
}

Sample guess(std::span<const Line> lines, const Syntax& syntax, const PackOptions& options,
             const std::string& name) {
  std::vector<Reading> readings;
  for (const char separator : kLikelySeparators) {
    readings.push_back(read_with(separator, lines, syntax, options));
  }
  std::ranges::stable_sort(readings, std::greater{}, &Reading::score);
  const Reading colon = read_with(':', lines, syntax, options);
  const Reading& best = readings[0];
  if (!best.fits) return colons_separate(colon) ? colon.sample : best.sample;

  const Reading& second = readings[1].fits || !colons_separate(colon) ? readings[1] : colon;
  const std::string doubt = fmt::format("{} could be separated by {} or by {}", name,
                                        name_of_separator(best.sample.syntax.separator),
                                        name_of_separator(second.sample.syntax.separator));
  if (best.score() == readings[1].score()) {
    fail(Status::bad_input, "{}; say which with --separator", doubt);
  }
  if (second.fits && (second.named || !best.named)) {
    const SampleRow& last = best.sample.rows.back();
    warn(fmt::format("{} (line {}: {}), and is read with the first; say which with --separator",
                     doubt, last.line, excerpt(last.text)));
  }
  return best.sample;
}

}  // namespace

Sample sample_table(std::span<const Line> lines, Syntax syntax, std::optional<char> separator,
                    const PackOptions& options, const std::string& name) {
  if (separator) return read_with(*separator, lines, std::move(syntax), options).sample;
  return guess(lines, syntax, options, name);
}

char separator_from(const std::string& option) {
  if (option == "tab" || option == "\\t") return '\t';
  if (option == "whitespace" || option == "space") return kWhiteSpace;
  if (option == "none") return kNoSeparator;
  if (option.size() != 1 || option.find_first_of("\"\r\n") != std::string::npos) {
    fail(Status::bad_input,
         "{} cannot be a separator; give one character, or the word tab, whitespace or none",
         excerpt(option));
  }
  return option[0];
}

std::string name_of_separator(char separator) {
  if (separator == '\t') return "tab";
  if (separator == kWhiteSpace) return "run of white space";
  if (separator == kNoSeparator) return "none";
  const std::map<char, const char*> names{
      {',', "comma"}, {';', "semicolon"}, {':', "colon"}, {'|', "bar"}, {' ', "space"}};
  const std::string itself = excerpt({&separator, 1});
  return names.contains(separator) ? fmt::format("{} ({})", names.at(separator), itself) : itself;
}

}  // namespace octopir::csv
