// The rows of the formats `csv` and `lines`.
#include <algorithm>

#include "base/text.hpp"
#include "pack/csv_checks.hpp"
#include "pack/csv_separator.hpp"
#include "pack/encoding.hpp"
#include "pack/row_sink.hpp"
#include "pack/values.hpp"

namespace octopir {
namespace {

using Got = csv::Splitter::Got;

constexpr Doubt kKeylessComment{"with '#' at the start and no key, skipped as a comment",
                                "give --comment '#' to skip all such lines"};
constexpr Doubt kCommentInKey{"whose key has the comment's mark in it, with no space before",
                              "put a space there if it starts a comment, or give --comment none"};

/// Unlike a count or a date in a further column.
bool may_name_a_host(std::string_view field) {
  return field.find_first_not_of("0123456789+-.,:/") != field.npos;
}

/// Appends a field, and returns where it is spelled, within any quotes.
Range append_field(std::string& row, std::string_view field) {
  if (!has_one_of<',', '"', '\r', '\n'>(field)) return {row.size(), row.append(field).size()};
  const u64 begin = (row += '"').size();
  for (const char c : field) row.append(c == '"' ? 2 : 1, c);
  return {begin, (row += '"').size() - 1};
}

class TableReader {
 public:
  TableReader(const PackOptions& options, bool is_csv, const VisitRow& visit)
      : options_(options),
        is_csv_(is_csv),
        input_(options, is_csv),
        sink_(input_.name(), options, visit),
        dialect_(find_dialect()),
        fields_(dialect_.syntax),
        checks_(dialect_, options, sink_.doubts) {
    for (const u64 column : dialect_.key_columns) needed_ = std::max(needed_, column + 1);
  }

  RowsRead run() {
    while (const std::optional<Line> line = input_.next()) take(*line);
    if (open_bytes_ > 0) fail_open_quote();
    if (sink_.rows() == 0 && dialect_.header_line > 0 && !options_.may_be_empty) {
      fail(Status::bad_input,
           "{} has a header and no other row; if that row is data, give --no-header",
           input_.name());
    }
    RowsRead read = sink_.finish(findings(), dialect_.columns);
    read.separator = csv::option_for(dialect_.syntax.separator);
    read.key_columns = dialect_.key_columns;
    return read;
  }

 private:
  csv::Dialect find_dialect() {
    if (!is_csv_) return csv::dialect_of_list(input_.ahead(), options_);
    for (u64 i = 0; i < csv::lines_above_header(options_); ++i) {
      const std::optional<Line> line = input_.next();
      if (!line) break;
      sink_.tally.count(is_blank(line->text) ? LineTally::empty : LineTally::comment, line->number);
    }
    const std::vector<Line> lines = input_.ahead();
    // Names in another encoding would otherwise be reported as missing.
    std::ranges::for_each(lines, [&](const Line& line) { require_utf8(line); });
    return csv::find_dialect(lines, input_.name(), options_);
  }

  void take(const Line& line) {
    if (line.number <= dialect_.unread_lines)
      return sink_.tally.count(LineTally::comment, line.number);
    if (is_csv_) require_utf8(line);
    const Got got = fields_.take(line);
    if (got == Got::fault) fail_after_quote(line.number);
    if (got == Got::part || open_bytes_ > 0) checks_.check_part(line, fields_, got == Got::row);
    if (got == Got::part) {
      if (open_bytes_ == 0) first_part_ = line.text;
      open_bytes_ += line.text.size() + 1;
      if (open_bytes_ > kMaxRecordBytes) fail_open_quote();
      return;
    }
    const std::string_view text = std::exchange(open_bytes_, 0) > 0 ? first_part_ : line.text;
    if (const std::optional<LineTally::Use> use = other_use(got, text)) {
      return sink_.tally.count(*use, line.number);
    }
    if (fields_.phrase() == csv::Splitter::Phrase::after_backslash && !options_.quotes) {
      fail(Status::bad_input,
           "line {} of {} has a backslash before a quote; if that escapes it, give --quotes "
           "backslash, and if not, --quotes rfc",
           line.number, input_.name());
    }
    const bool hosts = is_hosts_line();
    checks_.check(fields_, text, hosts);
    if (is_csv_) {
      write_row();
    } else {
      row_.assign(text) += '\n';
    }
    find_keys(hosts);
    sink_.add({row_, fields_.first_line(), keys_}, line.number);
  }

  /// What the row is, unless it is data.
  std::optional<LineTally::Use> other_use(Got got, std::string_view text) {
    const u64 line = fields_.first_line();
    if (line == dialect_.header_line) return LineTally::header;
    if (got == Got::comment) return LineTally::comment;
    // In a list a space may be a key, and without keys an empty line keeps the numbers in step.
    const bool is_bare = text.empty() || text == std::string_view(&kDosEndMark, 1);
    if (is_csv_ ? fields_.is_blank()
                : needed_ > 0 && (is_bare || (fields_.size() < needed_ && is_blank(text)))) {
      return LineTally::empty;
    }
    if (line < dialect_.header_line) return LineTally::comment;
    if (fields_.size() >= needed_) return std::nullopt;
    if (options_.comment || !csv::comment_in(text, "#")) fail_no_key(text);
    sink_.doubts.raise(kKeylessComment, line, text);
    return LineTally::comment;
  }

  /// An address, and then any number of names, of which the first is the key.
  bool is_hosts_line() const {
    return csv::is_blank_separator(dialect_.syntax.separator) && needed_ == 2 &&
           dialect_.header_width <= 2 && is_ip_address(fields_[0]);
  }

  void write_row() {
    // A separator at the end of every row makes a column with no name and no values.
    const u64 named = dialect_.columns.empty() ? fields_.size() : dialect_.columns.size();
    u64 count = fields_.size();
    while (count > std::max(named, needed_) && fields_[count - 1].empty()) --count;
    row_.clear();
    places_.clear();
    for (u64 i = 0; i < count; ++i) {
      places_.push_back(append_field(row_, fields_[i]));
      row_ += i + 1 < count ? ',' : '\n';
    }
  }

  void find_keys(bool hosts) {
    const std::string& mark = dialect_.syntax.comment;
    const auto add = [&](u64 i) {
      keys_.push_back({fields_[i], is_csv_ ? places_[i] : fields_.place(i)});
      if (dialect_.syntax.inline_comments && !mark.empty() && fields_[i].find(mark) != mark.npos &&
          !is_url(fields_[i])) {
        sink_.doubts.raise(kCommentInKey, fields_.first_line(), fields_[i]);
      }
    };
    keys_.clear();
    std::ranges::for_each(dialect_.key_columns, add);
    for (u64 i = 2; hosts && i < fields_.size() && !fields_[i].starts_with('#'); ++i) {
      if (may_name_a_host(fields_[i])) add(i);
    }
  }

  Findings findings() const {
    const std::vector<std::string>& names = dialect_.columns;
    Findings found{{"separator", csv::name_of_separator(dialect_.syntax.separator)},
                   {"header", names.empty() ? "none" : listed_excerpts(names)}};
    for (const u64 key : dialect_.key_columns) {
      const std::string column =
          fmt::format("column {}{}", key + 1, key < names.size() ? ", " + excerpt(names[key]) : "");
      found.push_back(
          {"key", dialect_.syntax.separator == csv::kNoSeparator ? "the line" : column});
    }
    return found;
  }

  void require_utf8(const Line& line) const {
    if (is_utf8(line.text)) return;
    fail(Status::bad_input,
         "line {} of {} is not UTF-8 text; give its encoding, as in --encoding WINDOWS-1252",
         line.number, input_.name());
  }

  [[noreturn]] void fail_no_key(std::string_view text) const {
    fail(Status::bad_input,
         "line {} of {} has {} when split at each {}, and the key is in column {} ({}); mend or "
         "remove that line, or check --separator and --comment",
         fields_.first_line(), input_.name(), counted(fields_.size(), "field"),
         csv::name_of_separator(dialect_.syntax.separator), needed_, excerpt(text));
  }

  [[noreturn]] void fail_after_quote(u64 line) const {
    fail(Status::bad_input,
         "line {} of {} has text after the closing quote of a field, in the row from line {}; "
         "double each quote within a quoted field, or give --quotes none or --quotes backslash",
         line, input_.name(), fields_.first_line());
  }

  [[noreturn]] void fail_open_quote() const {
    fail(Status::bad_input,
         "the row from line {} of {} has a quote that is not closed; close it, or if the file has "
         "no quoting, give --quotes none",
         fields_.first_line(), input_.name());
  }

  const PackOptions& options_;
  bool is_csv_;
  TextInput input_;
  RowSink sink_;
  csv::Dialect dialect_;
  csv::Splitter fields_;
  csv::RowChecks checks_;
  u64 needed_ = 0;  ///< how many fields hold all of a row's keys

  std::string first_part_;  ///< of a row that spans lines
  u64 open_bytes_ = 0;      ///< of that row, so far

  std::string row_;
  std::vector<Range> places_;  ///< of the fields in row_
  std::vector<RowKey> keys_;
};

}  // namespace

RowsRead read_table_rows(const PackOptions& options, InputFormat format, const VisitRow& visit) {
  return TableReader(options, format == InputFormat::csv, visit).run();
}

}  // namespace octopir
