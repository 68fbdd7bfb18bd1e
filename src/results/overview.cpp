#include "results/overview.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace octopir {
namespace {

using Row = std::vector<std::string>;

/// In the deck's order, but for those that have a column anyway.
Row swept_keys(const Study& study) {
  Row keys;
  for (u64 k = study.chosen.begin; k < study.chosen.end; ++k) {
    for (const auto& [key, value] : study.deck.swept_in(k)) {
      const bool shown = key == "scheme.name" || key == "run.ranks" || key == "run.threads";
      if (!shown && std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
    }
  }
  return keys;
}

/// A long value keeps its end, where paths differ.
std::string cell_of(const Settings& settings, const std::string& key) {
  constexpr u64 kWidest = 24;
  if (!settings.has(key)) return "-";
  const Value& value = settings.all().at(key).value;
  const auto* plain = std::get_if<std::string>(&value.held);
  const std::string text = plain != nullptr ? *plain : value.as_toml();
  if (text.size() <= kWidest) return printable(text);
  u64 start = text.size() - kWidest;
  while (start < text.size() && (static_cast<u8>(text[start]) & 0xC0) == 0x80) ++start;  // UTF-8
  return printable("..." + text.substr(start));
}

Row figures_of(const SavedCase& saved) {
  if (!saved.measured) return {"-", "-", "-", "-", "-"};
  const char* crowded = saved.oversubscribed ? " !" : "";
  return {human_seconds(saved.setup_seconds) + (saved.setup_cached ? " *" : ""),
          human_seconds(saved.answer_seconds) + crowded,
          human_rate(static_cast<double>(saved.database_bytes) / saved.answer_seconds) + crowded,
          human_bytes(saved.query_bytes), human_bytes(saved.reply_bytes)};
}

std::string verdict_of(const SavedCase& saved) {
  const std::string label = saved.insecure ? ", INSECURE" : "";
  if (!saved.failure) return "ok" + label;
  if (saved.failure->status() == Status::not_found) return "absent" + label;
  return (saved.measured ? "WRONG" : "FAILED") + label;
}

}  // namespace

std::string describe_sweep(const Study& study, const SavedCases& cases) {
  const Row keys = swept_keys(study);
  std::vector<Row> table{{"case", "scheme"}};
  for (const std::string& key : keys) table[0].push_back(key.substr(key.find('.') + 1));
  table[0].insert(table[0].end(), {"ranks", "threads", "database", "set-up", "answer", "throughput",
                                   "up", "down", "result"});
  bool cached = false;
  bool took_turns = false;
  bool oversubscribed = false;
  for (const auto& [k, saved] : cases) {
    if (!study.chosen.contains(k)) continue;
    Row& row = table.emplace_back(Row{std::to_string(k), printable(saved.scheme)});
    for (const std::string& key : keys) row.push_back(cell_of(study.settings_of(k), key));
    row.insert(row.end(), {std::to_string(saved.ranks) + (saved.took_turns ? " ~" : ""),
                           std::to_string(saved.threads), human_bytes(saved.database_bytes)});
    std::ranges::move(figures_of(saved), std::back_inserter(row));
    row.push_back(verdict_of(saved));
    took_turns |= saved.took_turns;
    cached |= saved.setup_cached;
    oversubscribed |= saved.oversubscribed;
  }
  std::string text = '\n' + columns(table);
  if (took_turns)
    text += "~ in turns: all the ranks played each server, and the time is one turn's\n";
  if (cached) text += "* cached: part of the set-up was read from the cache, and not computed\n";
  if (oversubscribed) text += "! oversubscribed: there were more threads than cores\n";
  return text;
}

}  // namespace octopir
