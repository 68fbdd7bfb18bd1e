#include "pack/rows.hpp"

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "pack/input.hpp"
#include "pack/odd_keys.hpp"
#include "pack/row_sink.hpp"

namespace octopir {

// A column that not every row fills would otherwise gather all the others under the empty key. That
// record would set the size of the blocks, and a put of one such row would replace them all.
std::span<const RowKey> RowSink::filled(std::span<const RowKey> keys) {
  const auto is_filled = [](const RowKey& key) { return !key.value.empty(); };
  if (std::ranges::all_of(keys, is_filled)) return keys;
  filled_.clear();
  std::ranges::copy_if(keys, std::back_inserter(filled_), is_filled);
  return filled_.empty() ? keys.first(1) : std::span<const RowKey>(filled_);
}

void RowSink::add(Row row, u64 last_line) {
  if (is_paged_) row.keys = filled(row.keys);
  if (row.text.size() > kMaxRecordBytes) {
    fail(Status::bad_input, "line {} of {} starts a row over the limit of {}; split it", row.line,
         name_, human_bytes(kMaxRecordBytes));
  }
  if (rows_++ == 0 && !row.keys.empty()) first_key_ = excerpt(row.keys[0].value);
  for (const RowKey& key : row.keys.first(has_hex_keys_ ? 0 : row.keys.size())) {
    if (const Doubt* doubt = doubt_about_key(key.value, may_have_comments_, is_paged_)) {
      doubts.raise(*doubt, row.line,
                   key.value.empty() ? row.text.substr(0, row.text.size() - 1) : key.value);
    }
  }
  tally.count(LineTally::packed, last_line);
  visit_(row);
}

RowsRead RowSink::finish(Findings findings, std::vector<std::string> columns) {
  if (rows_ == 0 && !may_be_empty_) fail_empty(name_);
  doubts.report(name_, rows_);
  if (first_key_) findings.push_back({"first key", *first_key_});
  findings.push_back({"lines", tally.text()});
  return {name_, std::move(columns), std::move(findings)};
}

RowsRead read_rows(const PackOptions& options, InputFormat format, const VisitRow& visit) {
  if (format == InputFormat::jsonl) return read_json_rows(options, visit);
  return read_table_rows(options, format, visit);
}

}  // namespace octopir
