#include "pack/csv_sample.hpp"

#include <algorithm>
#include <map>

#include "layout/keyed.hpp"
#include "pack/values.hpp"

namespace octopir::csv {
namespace {

constexpr u64 kSampleRows = 200;

SampleRow row_of(const Splitter& splitter, const Line& first) {
  SampleRow row{first.number, std::string(first.text), {}};
  for (u64 i = 0; i < splitter.size(); ++i) row.fields.emplace_back(splitter[i]);
  return row;
}

}  // namespace

u64 SampleRow::filled() const { return size() - std::ranges::count_if(fields, is_blank); }

bool SampleRow::is_remark() const {
  return starts_with_hash() && (size() == 1 || text.starts_with("# "));
}

std::vector<u64> SampleRow::columns_named(const std::string& name) const {
  std::vector<u64> found;
  for (const bool loosely : {false, true}) {
    const auto form = [&](std::string_view spelled) {
      std::string result(trimmed(spelled));
      if (loosely) keyed::fold_case(result);
      return result;
    };
    const std::string wanted = form(name);
    for (u64 i = 0; i < size(); ++i) {
      // Some programs write the header as a comment.
      const bool marked = loosely && i == 0 && fields[0].starts_with('#');
      if (form(fields[i]) == wanted || (marked && form(fields[0].substr(1)) == wanted)) {
        found.push_back(i);
      }
    }
    if (!found.empty()) break;
  }
  return found;
}

Sample::Sample(std::span<const Line> lines, Syntax tried) : syntax(std::move(tried)) {
  Splitter splitter(syntax);
  std::map<u64, u64> rows_of_width;
  std::vector<u64> filled;
  for (const Line& line : lines) {
    const Splitter::Got got = splitter.take(line);
    if (got == Splitter::Got::fault || counted == kSampleRows) break;
    if (got == Splitter::Got::comment && rows.empty()) {
      Splitter inner(syntax);
      const std::string_view text = line.text.substr(line.text.find(syntax.comment));
      if (inner.take({text.substr(syntax.comment.size()), {}, 1}) == Splitter::Got::row) {
        comments_above.push_back(row_of(inner, line));
      }
    }
    if (got != Splitter::Got::row || splitter.is_blank()) continue;

    const SampleRow& row =
        rows.emplace_back(row_of(splitter, lines[splitter.first_line() - lines[0].number]));
    if (row.is_remark()) continue;
    ++counted;
    filled.push_back(row.filled());
    if (row.size() == 1) continue;
    ++split;
    if (++rows_of_width[row.size()] < regular) continue;
    width = row.size();
    regular = rows_of_width[width];
  }
  std::ranges::sort(filled);
  if (!filled.empty()) usual_filled = filled[filled.size() / 2];
}

}  // namespace octopir::csv
