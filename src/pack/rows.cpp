#include "pack/rows.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "pack/csv_dialect.hpp"
#include "pack/text_input.hpp"

namespace octopir {
namespace {

using csv::excerpt;

/// Something that is allowed, but may be a mistake. It gets one warning, however often it occurs.
class Oddity {
 public:
  explicit Oddity(std::string what) : what_(std::move(what)) {}

  void count(u64 line, std::string_view text) {
    if (rows_++ == 0) first_ = fmt::format("line {}: {}", line, excerpt(text));
  }

  void report(const std::string& name) const {
    if (rows_ == 0) return;
    warn(fmt::format("{} has {} {} ({})", name, counted(rows_, "row"), what_, first_));
  }

 private:
  std::string what_;
  std::string first_;
  u64 rows_ = 0;
};

bool has_space_at_an_end(std::string_view key) {
  const auto at_an_end = [&](std::string_view space) {
    return key.starts_with(space) || key.ends_with(space);
  };
  const auto may_be_space = [](u8 byte) { return byte <= ' ' || byte >= 0x80; };
  if (key.empty() || !(may_be_space(key.front()) || may_be_space(key.back()))) return false;
  // Also the no-break space, the zero-width one, and the mark that joining two files leaves.
  constexpr auto kSpaces =
      std::to_array<std::string_view>({" ", "\t", "\xC2\xA0", "\xE2\x80\x8B", kUtf8Mark});
  return std::ranges::any_of(kSpaces, at_an_end);
}

/// U+0300 to U+033F, the usual ones among the combining marks.
bool has_separate_accent(std::string_view key) { return key.find('\xCC') != key.npos; }

/// Notices a table whose whole rows were taken for keys.
class UnsplitRows {
 public:
  void count(const keyed::Entry& row) {
    if (rows_ == kSampleRows) return;
    ++rows_;
    if (row.key.size() + 1 < row.rows.size()) return;
    for (u64 i = 0; i < kSeparators.size(); ++i) {
      holding_[i] += row.rows.find(kSeparators[i]) != std::string_view::npos ? 1 : 0;
    }
  }

  void report(const std::string& name) const {
    const auto* const most = std::ranges::max_element(holding_);
    if (2 * *most <= rows_) return;
    note(
        fmt::format("{}: each whole line is a key, though most have a {}; if that separates "
                    "columns, give it as --separator",
                    name, csv::name_of_separator(kSeparators[most - holding_.begin()])));
  }

 private:
  static constexpr u64 kSampleRows = 200;
  static constexpr std::string_view kSeparators = "\t;,|:";
  u64 rows_ = 0;
  std::array<u64, kSeparators.size()> holding_{};
};

/// Passes rows on, and looks out for keys that nobody would type as they are stored.
class RowSink {
 public:
  RowSink(const PackOptions& options, std::string name, const VisitRow& visit)
      : has_key_(options.key.has_value()), name_(std::move(name)), visit_(visit) {}

  void add(const keyed::Entry& row, std::string_view key, u64 line) {
    if (row.rows.size() > kMaxRecordBytes) {
      fail(Status::bad_input, "line {} of {} starts a row over the limit of {}; split it", line,
           name_, human_bytes(kMaxRecordBytes));
    }
    if (!first_key_) first_key_ = excerpt(key);
    if (has_key_ && key.empty()) empty_.count(line, row.rows.substr(0, row.rows.size() - 1));
    if (has_space_at_an_end(key)) spaced_.count(line, key);
    if (!is_utf8(key)) {
      foreign_.count(line, key);
    } else if (has_separate_accent(key)) {
      decomposed_.count(line, key);
    }
    if (has_key_) unsplit_.count(row);
    visit_(row);
  }

  /// `why` explains an input without rows.
  void finish(Findings& findings, std::string_view why) const {
    if (!first_key_) fail(Status::bad_input, "{} {}", name_, why);
    for (const Oddity* oddity : {&empty_, &spaced_, &foreign_, &decomposed_}) oddity->report(name_);
    unsplit_.report(name_);
    if (has_key_) findings.push_back({"first key", *first_key_});
  }

  [[noreturn]] void fail_no_key(u64 line, u64 fields, u64 column, char separator) const {
    fail(Status::bad_input,
         "line {} of {} has {} when split at each {}, and the key is in column {}; mend or remove "
         "that line, or check --separator",
         line, name_, counted(fields, "field"), csv::name_of_separator(separator), column + 1);
  }

 private:
  bool has_key_;
  std::string name_;
  const VisitRow& visit_;
  std::optional<std::string> first_key_;
  UnsplitRows unsplit_;
  Oddity empty_{"whose key is empty"};
  Oddity spaced_{"whose key starts or ends with a space, which a lookup must give too"};
  Oddity foreign_{"whose key is not UTF-8, and is found only by the same bytes"};
  Oddity decomposed_{"whose key has an accent as a character of its own (NFD), unlike a typed key"};
};

constexpr std::string_view kEmpty = "is empty: there is nothing to pack";

/// Appends a field, and returns where it is spelled, within any quotes.
Range append_field(std::string& row, std::string_view field) {
  u8 special = 0;
  for (const char c : field) special |= c == ',' || c == '"' || c == '\r' || c == '\n' ? 1 : 0;
  if (special == 0) return {row.size(), row.append(field).size()};
  row += '"';
  const Range spelled{row.size(), row.append(keyed::canonical({.csv = true}, field)).size()};
  row += '"';
  return spelled;
}

class CsvReader {
 public:
  CsvReader(const PackOptions& options, const VisitRow& visit)
      : input_(options.input),
        dialect_(csv::find_dialect(input_.head(), input_.name(), options)),
        sink_(options, input_.name(), visit),
        rows_to_skip_(dialect_.skipped_rows) {}

  Findings run() {
    split_all();
    for (const Oddity* oddity : {&wide_, &repeated_header_}) oddity->report(input_.name());
    const std::vector<std::string>& header = dialect_.header;
    Findings findings{{"separator", csv::name_of_separator(dialect_.syntax.separator)},
                      {"header", header.empty() ? "none" : csv::listed_columns(header)}};
    if (const std::optional<u64> key = dialect_.key_column) {
      findings.push_back(
          {"key", fmt::format("column {}{}", *key + 1,
                              *key < header.size() ? ", " + excerpt(header[*key]) : "")});
    }
    sink_.finish(findings, header.empty() ? kEmpty
                                          : "has a header and no other row; if that row is data, "
                                            "give --no-header");
    return findings;
  }

 private:
  void split_all() {
    const auto splitter = csv::splitter(dialect_.syntax, std::bind_front(&CsvReader::take, this));
    const auto feed = [&](std::string_view text, u64 line) {
      if (open_bytes_ == 0) row_line_ = line;
      open_bytes_ += text.size();
      if (!splitter->feed(text)) {
        fail(
            Status::bad_input,
            "line {} of {} has text after the closing quote of a field{}; double each quote within "
            "a quoted field, or check --separator",
            line, input_.name(),
            line == row_line_ ? "" : fmt::format(", in the row from line {}", row_line_));
      }
      if (open_bytes_ > kMaxRecordBytes) fail_open_quote();
    };
    input_.each_line([&](std::string_view line, u64 number) {
      if (!is_utf8(line)) fail_not_utf8(number);
      feed(line, number);
      if (line.back() != input_.terminator()) {  // the last line, which may lack one
        open_bytes_ = 1;
        feed("\n", number);
      }
    });
    if (open_bytes_ > 0) fail_open_quote();
  }

  void take(const csv::Fields& fields) {
    open_bytes_ = 0;
    if (csv::is_blank(fields.text)) return;
    if (rows_to_skip_ > 0) {
      --rows_to_skip_;
      return;
    }
    const u64 key = dialect_.key_column.value_or(0);
    if (key >= fields.size()) {
      sink_.fail_no_key(row_line_, fields.size(), key, dialect_.syntax.separator);
    }
    // A separator at the end of every row makes a column with no name and no values.
    const u64 named = dialect_.header.empty() ? fields.size() : dialect_.header.size();
    u64 count = fields.size();
    while (count > std::max(named, key + 1) && fields[count - 1].empty()) --count;

    row_.clear();
    Range spelled;
    for (u64 i = 0; i < count; ++i) {
      const Range field = append_field(row_, fields[i]);
      if (i == dialect_.key_column) spelled = field;
      row_ += i + 1 < count ? ',' : '\n';
    }
    const std::string_view shown = std::string_view(row_).substr(0, row_.size() - 1);
    if (count > named) wide_.count(row_line_, shown);
    if (repeats_header(fields)) repeated_header_.count(row_line_, shown);
    sink_.add({row_, spelled}, dialect_.key_column ? fields[key] : "", row_line_);
  }

  bool repeats_header(const csv::Fields& fields) const {
    const std::vector<std::string>& header = dialect_.header;
    u64 same = 0;
    while (same < std::min(header.size(), fields.size()) && fields[same] == header[same]) ++same;
    return same > 1 && same == header.size();
  }

  [[noreturn]] void fail_open_quote() const {
    fail(Status::bad_input,
         "the row from line {} of {} has a quote that is not closed; close it, or if the file has "
         "no quoting, use --format lines with --separator",
         row_line_, input_.name());
  }

  [[noreturn]] void fail_not_utf8(u64 line) const {
    fail(Status::bad_input,
         "line {} of {} is not UTF-8 text; save the file as UTF-8, or convert its encoding, as in "
         "`iconv -f WINDOWS-1252 -t UTF-8`",
         line, input_.name());
  }

  TextInput input_;
  csv::Dialect dialect_;
  RowSink sink_;
  Oddity wide_{"with more fields than its header, as when a separator in a value lacks quotes"};
  Oddity repeated_header_{"like its header, as when files are joined, which is kept as data"};
  u64 rows_to_skip_;
  u64 row_line_ = 0;    ///< where the current row starts
  u64 open_bytes_ = 0;  ///< of that row, so far
  std::string row_;
};

}  // namespace

Findings read_csv_rows(const PackOptions& options, const VisitRow& visit) {
  return CsvReader(options, visit).run();
}

Findings read_line_rows(const PackOptions& options, const VisitRow& visit) {
  const u64 column = csv::column_number(options.key.value_or("1")).value_or(1) - 1;
  // No line has a line feed, so with that as the separator, each is one field.
  const char separator = options.separator ? csv::separator_from(*options.separator) : '\n';
  TextInput input(options.input);
  RowSink sink(options, input.name(), visit);
  std::string row;
  input.each_line([&](std::string_view line, u64 number) {
    if (line.ends_with('\n')) line.remove_suffix(1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) return;
    Range key{0, std::min(line.size(), line.find(separator))};
    for (u64 i = 0; i < column; ++i) {
      if (key.end == line.size()) sink.fail_no_key(number, i + 1, column, separator);
      key = {key.end + 1, std::min(line.size(), line.find(separator, key.end + 1))};
    }
    row.assign(line) += '\n';
    sink.add({row, key}, line.substr(key.begin, key.size()), number);
  });
  Findings findings{{"separator", options.separator ? csv::name_of_separator(separator) : "none"},
                    {"header", "none"},
                    {"key", options.separator ? fmt::format("column {}", column + 1) : "the line"}};
  sink.finish(findings, kEmpty);
  return findings;
}

}  // namespace octopir
