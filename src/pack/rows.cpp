#include "pack/rows.hpp"

#include "base/text.hpp"
#include "pack/input.hpp"
#include "pack/odd_keys.hpp"
#include "pack/row_sink.hpp"

namespace octopir {

void RowSink::add(const Row& row, u64 last_line) {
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
  if (rows_ == 0) fail_empty(name_);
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
