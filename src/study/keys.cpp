#include "study/keys.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "schemes/choice.hpp"
#include "schemes/registry.hpp"

namespace octopir {
namespace {

using Keys = std::vector<std::string>;

const Keys& engine_keys() {
  // clang-format off
  static const Keys keys{
      "database.path", "database.format", "database.records", "database.records_per_rank",
      "database.bytes", "database.bytes_per_rank", "database.record_bytes", "database.seed",
      "database.key", "database.separator", "database.header", "database.ignore_case",
      "database.encoding", "database.comment", "database.quotes", "database.header_row",
      "database.columns", "database.dataset", "database.layout", "database.key_type",
      "database.split",
      "scheme.name", "scheme.insecure",
      "query.indices", "query.keys", "query.random", "query.batch", "query.max_bytes",
      "query.together",
      "run.device", "run.repeat", "run.warmup", "run.ranks", "run.threads",
      "run.memory_bytes", "run.gpu_memory_bytes", "run.baseline",
      "faults.silent", "faults.lying", "faults.lie"};
  // clang-format on
  return keys;
}

bool contains(const Keys& keys, const std::string& key) {
  return std::ranges::find(keys, key) != keys.end();
}

Keys keys_of(const SchemeType& type) {
  Keys keys;
  for (const Option& option : type.options) keys.push_back("scheme." + option.name);
  return keys;
}

/// The engine's keys, and those of the schemes that `include` picks.
template <class Predicate>
Keys keys_with_schemes(Predicate include) {
  Keys keys = engine_keys();
  const auto add = [&](const SchemeType& type) {
    if (include(type)) std::ranges::copy(keys_of(type), std::back_inserter(keys));
  };
  std::ranges::for_each(scheme_types(), add);
  add(automatic_type());
  return keys;
}

std::string last_part(const std::string& key) { return key.substr(key.rfind('.') + 1); }

/// The nearest key as a whole, or else the nearest in any section.
std::string suggestion_for(const std::string& key, const Keys& known) {
  const std::string section = key.substr(0, key.rfind('.') + 1);
  Keys names;
  Keys neighbours;
  for (const std::string& candidate : known) {
    names.push_back(last_part(candidate));
    if (candidate == section + names.back()) neighbours.push_back(names.back());
  }
  const std::string name = last_part(key);
  if (!contains(names, name)) {
    if (const std::string close = nearest(name, neighbours); !close.empty()) return section + close;
  }
  const auto elsewhere = std::ranges::find(names, nearest(name, names));
  return elsewhere == names.end() ? "" : known[elsewhere - names.begin()];
}

[[noreturn]] void refuse_unknown(const Settings& settings, const std::string& key,
                                 const Keys& known) {
  if (const std::string suggestion = suggestion_for(key, known); !suggestion.empty()) {
    settings.refuse(key, "unknown key '{}'; did you mean '{}'?", key, suggestion);
  }
  Keys in_section;
  for (const std::string& candidate : known) {
    const bool same = candidate.starts_with(key.substr(0, key.find('.')) + '.');
    if (same && !contains(in_section, candidate)) in_section.push_back(candidate);
  }
  if (in_section.empty()) {
    settings.refuse(key,
                    "unknown key '{}'; keys belong in [database], [scheme], [query], [run], "
                    "[faults] or [sweep]",
                    key);
  }
  settings.refuse(key, "unknown key '{}'; use {}", key, listed(in_section, "or"));
}

}  // namespace

Keys deck_keys() {
  return keys_with_schemes([](const SchemeType&) { return true; });
}

Settings own_settings(const Deck& deck, u64 k) {
  const Settings given = deck.settings_of(k);
  const auto name = given.text("scheme.name");
  const Keys own = keys_with_schemes([&](const SchemeType& type) { return type.name == name; });
  Settings settings = given;
  for (const auto& [key, setting] : given.all()) {
    if (key.starts_with("scheme.") && !contains(own, key)) settings.erase(key);
  }
  return settings;
}

Settings checked_settings(const Deck& deck, u64 k) {
  const Settings given = deck.settings_of(k);
  const Keys any_scheme = deck_keys();
  for (const auto& [key, setting] : given.all()) {
    if (!contains(any_scheme, key)) refuse_unknown(given, key, any_scheme);
  }

  const SchemeType& type = leaves_choice(given) ? automatic_type() : scheme_type(given);
  const Keys own = keys_of(type);
  const Keys swept = keys_with_schemes(
      [&](const SchemeType& t) { return contains(deck.swept_schemes(), t.name); });
  for (const auto& [key, setting] : given.all()) {
    if (contains(own, key) || contains(swept, key)) continue;
    given.refuse(key, "{} is not an option of {}, which {}", key, type.name,
                 own.empty() ? "has none; remove it" : "takes " + listed(own, "and"));
  }
  return own_settings(deck, k);
}

}  // namespace octopir
