#include "pack/csv_header.hpp"

#include <algorithm>

#include "pack/values.hpp"

namespace octopir::csv {
namespace {

using RowAt = std::vector<SampleRow>::const_iterator;

/// A title or a note on the export is much narrower than the table, or mostly empty.
bool is_sparse(const SampleRow& row, u64 width) {
  return row.size() + 1 < width || (!is_blank(row.fields[0]) && 2 * row.filled() <= width);
}

/// It has only names, and one stands above a column that has only values.
bool stands_out(const Sample& sample, RowAt row) {
  if (std::ranges::any_of(row->fields, is_value)) return false;
  bool above_values = false;
  for (u64 i = 0; i < row->size(); ++i) {
    if (is_blank(row->fields[i])) continue;
    u64 cells = 0;
    u64 values = 0;
    for (const SampleRow& below : std::span(row + 1, sample.rows.end())) {
      if (i >= below.size() || below.is_remark() || is_blank(below.fields[i])) continue;
      if (below.fields[i] == row->fields[i]) return false;
      ++cells;
      values += is_value(below.fields[i]) ? 1 : 0;
    }
    above_values = above_values || (cells > 0 && values == cells);
  }
  return above_values;
}

/// Whether a row above the header is as full as the table's, or starts with a value.
bool data_may_be_above(const Sample& sample, RowAt header) {
  return std::any_of(sample.rows.begin(), header, [&](const SampleRow& row) {
    const std::string& first = row.fields[0];
    return !row.starts_with_hash() && (row.filled() >= sample.usual_filled ||
                                       (is_value(first) && first.find(' ') == first.npos));
  });
}

HeaderGuess header_with_name(const Sample& sample, const std::string& key) {
  const std::vector<SampleRow>& rows = sample.rows;
  const auto has_name = [&](const SampleRow& row) { return !row.columns_named(key).empty(); };
  const auto table = std::ranges::find_if(rows, [&](const SampleRow& row) {
    return row.size() >= sample.width && !row.starts_with_hash() && !is_sparse(row, sample.width);
  });
  // A header can look like a title, and a title can be the key's name.
  const auto first_named = std::find_if(rows.begin(), table, has_name);
  const auto named = table != rows.end() && has_name(*table) ? table : first_named;
  if (named != rows.end() && has_name(*named)) {
    const bool has_rival = first_named != named && first_named->size() >= sample.width &&
                           !first_named->starts_with_hash();
    return {&*named, !has_rival && !data_may_be_above(sample, named)};
  }
  for (auto row = sample.comments_above.rbegin(); row != sample.comments_above.rend(); ++row) {
    if (has_name(*row) && row->size() >= sample.width) return {&*row, true};
  }
  // For the message that lists its names.
  return {table == rows.end() || 2 * sample.regular < sample.counted ? &rows.front() : &*table};
}

HeaderGuess header_by_looks(const Sample& sample) {
  const std::vector<SampleRow>& rows = sample.rows;
  const u64 width = 2 * sample.regular < sample.counted ? 1 : sample.width;
  // Where the rows are mostly empty too, that marks no title.
  const auto is_title = [&](const SampleRow& row) {
    return is_sparse(row, width) && row.filled() < sample.usual_filled;
  };
  const auto table = std::ranges::find_if(
      rows, [&](const SampleRow& row) { return !row.starts_with_hash() && !is_title(row); });
  const auto end = table == rows.end() ? table : table + 1;

  for (auto row = end; row-- != rows.begin();) {
    const bool spans_table = row->size() + 1 >= width && (row->size() > 1 || width == 1);
    if (spans_table && stands_out(sample, row)) return {&*row, row == rows.begin()};
  }
  // In doubt, the fewest rows are lost by taking the first that could be a header.
  const auto first = std::find_if(rows.begin(), end, [&](const SampleRow& row) {
    return !is_title(row) || (row.size() >= width && row.filled() > 1);
  });
  return {first == end ? &rows.front() : &*first};
}

}  // namespace

HeaderGuess guess_header(const Sample& sample, const std::optional<std::string>& key) {
  if (sample.rows.empty()) return {};
  return key ? header_with_name(sample, *key) : header_by_looks(sample);
}

}  // namespace octopir::csv
