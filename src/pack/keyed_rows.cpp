#include "pack/keyed_rows.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "pack/pack_keyed.hpp"
#include "pack/remarks.hpp"
#include "pack/rows.hpp"

namespace octopir {
namespace {

constexpr Doubt kRespelledKey{
    "whose key is written with escapes, and comes back without them: equal as JSON, but not as "
    "bytes",
    "write the file with `jq -c .` to have no such escapes"};
constexpr Doubt kEscapedKey{
    "whose key has a quote, a backslash or a control character, and is found only with its escapes",
    "look it up as it is shown here"};

class OneKeyRows {
 public:
  OneKeyRows(InputFormat format, const keyed::VisitEntry& visit) : format_(format), visit_(visit) {}

  void add(const Row& row) {
    ++rows_;
    for (const RowKey& name : row.keys.subspan(1)) {
      if (further_names_++ >= kNamesShown) continue;
      further_.push_back(fmt::format("line {} also names {}", row.line, excerpt(name.value)));
    }
    const RowKey& key = row.keys[0];
    const keyed::Entry entry{row.text, key.spelled};
    if (format_ != InputFormat::jsonl || entry.spelled_key() == key.value) return visit_(entry);

    const auto needs_escape = [](u8 byte) { return byte < ' ' || byte == '"' || byte == '\\'; };
    if (std::ranges::any_of(key.value, needs_escape)) {
      doubts_.raise(kEscapedKey, row.line, entry.spelled_key());
      return visit_(entry);
    }
    doubts_.raise(kRespelledKey, row.line, entry.spelled_key());
    respelled_.assign(row.text).replace(key.spelled.begin, key.spelled.size(), key.value);
    visit_({respelled_, {key.spelled.begin, key.spelled.begin + key.value.size()}});
  }

  void report(const std::string& name) const {
    doubts_.report(name, rows_);
    for (const std::string& further : further_) {
      warn(fmt::format(
          "{}: {}, which will not be found; give each name a line of its own, or --layout paged",
          name, further));
    }
    if (further_names_ <= kNamesShown) return;
    warn(fmt::format("{} has {}, which will not be found either", name,
                     counted(further_names_ - kNamesShown, "more such name")));
  }

 private:
  static constexpr u64 kNamesShown = 100;

  InputFormat format_;
  const keyed::VisitEntry& visit_;
  u64 rows_ = 0;
  Doubts doubts_;
  std::string respelled_;
  std::vector<std::string> further_;
  u64 further_names_ = 0;
};

}  // namespace

Findings pack_by_key(const Crew& crew, const PackOptions& options, InputFormat format,
                     const fs::path& output) {
  Findings findings;
  const auto read_entries = [&](const keyed::VisitEntry& visit) {
    OneKeyRows rows(format, visit);
    RowsRead read = read_rows(options, format, [&](const Row& row) { rows.add(row); });
    rows.report(read.name);
    findings = std::move(read.findings);
  };
  keyed::write_database(crew, read_entries, {format == InputFormat::csv, options.ignore_case},
                        output);
  return findings;
}

}  // namespace octopir
