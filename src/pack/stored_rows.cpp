#include "pack/stored_rows.hpp"

#include "layout/key_form.hpp"
#include "pack/csv_dialect.hpp"
#include "pack/csv_separator.hpp"
#include "pack/row_sink.hpp"

namespace octopir::paged {

StoredRows::StoredRows(const Recipe& recipe, KeyRule rule) : recipe_(recipe), rule_(rule) {
  if (recipe.options.format == "lines") syntax_ = csv::dialect_of_list({}, recipe.options).syntax;
}

std::vector<std::string_view> StoredRows::rows_in(const std::optional<std::string>& record) const {
  if (!record) return {};
  if (recipe_.options.format == "files") return {*record};
  std::vector<std::string_view> rows;
  bool quoted = false;
  for (u64 start = 0, at = 0; const char c : *record) {
    ++at;
    if (rule_.csv && c == '"') quoted = !quoted;
    if (c != '\n' || quoted) continue;
    rows.push_back(std::string_view(*record).substr(start, at - start));
    start = at;
  }
  return rows;
}

std::vector<std::string> StoredRows::key_fields(std::string_view row) const {
  const PackOptions& options = recipe_.options;
  std::vector<std::string> keys;
  row.remove_suffix(1);
  if (options.format == "jsonl") {
    for (const std::string& name : options.keys) keys.push_back(json_field(row, name).value_or(""));
    return keys;
  }
  csv::Splitter fields(syntax_);
  if (fields.take({row, "\n", 1}) != csv::Splitter::Got::row) return keys;
  for (const u64 column : recipe_.key_columns) {
    if (column < fields.size()) keys.emplace_back(fields[column]);
  }
  // A line of a hosts file has further names.
  if (options.separator && csv::is_blank_separator(csv::separator_from(*options.separator))) {
    for (u64 column = 2; column < fields.size(); ++column) keys.emplace_back(fields[column]);
  }
  return keys;
}

std::vector<std::string> StoredRows::keys_of(std::string_view row) const {
  std::vector<std::string> forms;
  for (const std::string& field : key_fields(row)) {
    if (std::string form; !field.empty() && put_key_form(rule_, field, form)) forms.push_back(form);
  }
  return forms;
}

}  // namespace octopir::paged
