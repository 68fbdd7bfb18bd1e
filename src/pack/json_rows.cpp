// JSON Lines: each line is an object, and a field of it is the key.
#include <nlohmann/json.hpp>

#include "pack/csv_splitter.hpp"
#include "pack/row_sink.hpp"
#include "pack/values.hpp"

namespace octopir {
namespace {

/// Hears a line from the parser, and keeps the values of one field. A parsed document would have
/// lost both how a number was written and that a field came twice.
class FieldFinder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  /// `wanted` is a name, or names of nested objects with dots between them.
  explicit FieldFinder(std::string wanted) : wanted_(std::move(wanted)) {}

  /// The field's value, as text. Otherwise fault() says what is wrong with the line.
  std::optional<std::string_view> find(std::string_view line) {
    path_.clear();
    starts_.clear();
    arrays_ = found_ = 0;
    value_.reset();
    fault_ = "is not a JSON object";
    // The parser would take a zero byte for the end.
    if (line.find('\0') != line.npos || !nlohmann::json::sax_parse(line, this)) return std::nullopt;
    if (found_ == 1 && value_) return *value_;
    fault_ = fmt::format(fmt::runtime(found_ == 0  ? "has no field {}"
                                      : found_ > 1 ? "has the field {} twice"
                                                   : "has no string or number in the field {}"),
                         excerpt(wanted_));
    return std::nullopt;
  }

  const std::string& fault() const { return fault_; }

  bool null() override { return !starts_.empty(); }
  bool boolean(bool value) override { return keep(value ? "true" : "false"); }
  // The parser calls this only for numbers with a minus sign.
  bool number_integer(number_integer_t value) override {
    return keep(value == 0 ? "-0" : std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override { return keep(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return keep(text); }
  bool string(string_t& text) override { return keep(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }

  bool start_object(std::size_t /*size*/) override {
    if (!starts_.empty()) path_ += '.';
    starts_.push_back(path_.size());
    return true;
  }

  bool key(string_t& name) override {
    path_.resize(starts_.back());
    path_ += name;
    found_ += is_wanted() ? 1 : 0;
    return true;
  }

  bool end_object() override {
    path_.resize(starts_.size() > 1 ? starts_.back() - 1 : 0);
    starts_.pop_back();
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    ++arrays_;
    return !starts_.empty();
  }

  bool end_array() override {
    --arrays_;
    return true;
  }

  bool parse_error(std::size_t byte, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    fault_ = fmt::format("is not JSON in UTF-8, at byte {}", byte);
    return false;
  }

 private:
  bool is_wanted() const { return arrays_ == 0 && path_ == wanted_; }

  bool keep(std::string_view text) {
    if (is_wanted()) value_ = text;
    return !starts_.empty();
  }

  std::string wanted_;
  std::string path_;         ///< of the current value
  std::vector<u64> starts_;  ///< where the name within each open object starts in path_
  u64 arrays_ = 0;           ///< that are open
  u64 found_ = 0;
  std::optional<std::string> value_;
  std::string fault_;
};

/// Where a line of valid JSON has `value`: as it is, or else as a string with escapes.
Range spelling_of(std::string_view value, std::string_view line) {
  if (const u64 at = line.find(value); at != line.npos) return {at, at + value.size()};
  for (u64 open = line.find('"'), close = 0;; open = line.find('"', close + 1)) {
    for (close = open + 1; line.at(close) != '"';) close += line[close] == '\\' ? 2 : 1;
    const auto text = nlohmann::json::parse(line.substr(open, close + 1 - open));
    if (text.get_ref<const std::string&>() == value) return {open + 1, close};
  }
}

}  // namespace

std::optional<std::string> json_field(std::string_view line, const std::string& name) {
  FieldFinder finder(name);
  return std::optional<std::string>(finder.find(line));
}

RowsRead read_json_rows(const PackOptions& options, const VisitRow& visit) {
  TextInput input(options, false);
  RowSink sink(input.name(), options, visit);
  const std::string mark = comment_mark(options);
  std::vector<FieldFinder> finders(options.keys.begin(), options.keys.end());
  std::vector<RowKey> keys;
  std::string row;
  while (const std::optional<Line> line = input.next()) {
    if (is_blank(line->text) || csv::comment_in(line->text, mark)) {
      sink.tally.count(is_blank(line->text) ? LineTally::empty : LineTally::comment, line->number);
      continue;
    }
    keys.clear();
    for (FieldFinder& finder : finders) {
      const std::optional<std::string_view> value = finder.find(line->text);
      if (!value) {
        fail(Status::bad_input,
             "line {} of {} {} ({}); mend it, or check --key and --encoding; if the file is one "
             "array, use `jq -c '.[]' FILE | octopir pack - --format jsonl`",
             line->number, input.name(), finder.fault(), excerpt(line->text));
      }
      keys.push_back({*value, spelling_of(*value, line->text)});
    }
    row.assign(line->text) += '\n';
    sink.add({row, line->number, keys}, line->number);
  }
  Findings findings;
  for (const std::string& key : options.keys) findings.push_back({"key", "field " + excerpt(key)});
  return sink.finish(std::move(findings));
}

}  // namespace octopir
