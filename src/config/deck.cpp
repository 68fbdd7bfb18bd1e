#include "config/deck.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/toml.hpp"

namespace octopir {
namespace {

constexpr std::string_view kSweepPrefix = "sweep.";
constexpr std::string_view kPathKey = "database.path";

/// Of all the cases' values together, as TOML. Each case holds a copy of its own.
constexpr u64 kMaxCasesBytes = 16 * kMiB;

std::string without_sweep(const std::string& key) {
  return key.starts_with(kSweepPrefix) ? key.substr(kSweepPrefix.size()) : key;
}

std::vector<std::string> excluded_by(const std::string& key) {
  static const std::vector<std::vector<std::string>> alternatives{
      {"database.path", "database.records", "database.records_per_rank", "database.bytes",
       "database.bytes_per_rank"},
      {"query.indices", "query.keys", "query.random"}};
  for (const auto& keys : alternatives) {
    if (std::ranges::find(keys, key) != keys.end()) return keys;
  }
  return {key};
}

/// Makes the paths in `value` relative to `directory`.
void anchor(Value& value, const fs::path& directory) {
  if (auto* text = std::get_if<std::string>(&value.held); text != nullptr && !text->empty()) {
    *text = (directory / *text).string();
  } else if (auto* items = std::get_if<Value::List>(&value.held)) {
    for (Value& item : *items) anchor(item, directory);
  }
}

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

}  // namespace

std::string read_deck_text(const fs::path& path) {
  Bytes text(kMaxDeckBytes + 1);
  text.resize(File::for_reading(path).read(text));
  if (text.size() > kMaxDeckBytes) {
    fail(Status::bad_input, "{}: larger than a deck may be ({}); give a TOML deck", path.string(),
         human_bytes(kMaxDeckBytes));
  }
  return std::string(text_of(text));
}

Deck::Deck(std::string text, fs::path path)
    : text_(std::move(text)), path_(std::move(path)), fixed_(path_.string()) {
  for (auto& [key, setting] : parse_toml(text_, path_.string())) set(key, std::move(setting));
}

void Deck::set(const std::string& key, Setting setting) {
  if (!key.starts_with(kSweepPrefix)) return fixed_.set(key, std::move(setting));

  const std::string swept = without_sweep(key);
  const auto* values = std::get_if<Value::List>(&setting.value.held);
  if (values == nullptr || values->empty()) {
    fail(Status::bad_input, "{}: the sweep over {} must be a list of one or more values, not {}",
         setting.origin, swept, setting.value.as_toml());
  }
  const std::vector<std::string> rivals = excluded_by(swept);
  auto axis = std::ranges::find_if(
      sweep_, [&](const Axis& other) { return std::ranges::count(rivals, other[0].key) > 0; });
  if (axis == sweep_.end()) axis = sweep_.emplace(axis);
  if (std::ranges::find(*axis, swept, &Swept::key) != axis->end()) {
    fail(Status::bad_input, "{}: {} is swept twice; keep one list", setting.origin, swept);
  }
  if (swept == "scheme.name") {
    for (const Value& value : *values) {
      if (const auto* name = std::get_if<std::string>(&value.held)) swept_schemes_.push_back(*name);
    }
  }
  axis->push_back({swept, *values, setting.origin});
}

void Deck::remove(const std::string& key) {
  fixed_.erase(key);
  for (Axis& axis : sweep_) std::erase_if(axis, [&](const Swept& one) { return one.key == key; });
  std::erase_if(sweep_, [](const Axis& axis) { return axis.empty(); });
}

void Deck::override_with(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    fail(Status::bad_input, "--set {}: write KEY=VALUE, as in scheme.servers=3", assignment);
  }
  std::string key(trimmed(assignment.substr(0, equals)));
  std::erase(key, '"');
  const std::string_view text = trimmed(assignment.substr(equals + 1));
  Value value = parse_toml_value(text).value_or(Value{std::string(text)});

  const std::string plain_key = without_sweep(key);
  if (plain_key == kPathKey) anchor(value, fs::current_path());
  // A new list for a swept key leaves the keys that take turns with it.
  const auto sweeps_it = [&](const Axis& axis) {
    return std::ranges::count(axis, plain_key, &Swept::key) > 0;
  };
  const bool new_list = key != plain_key && std::ranges::any_of(sweep_, sweeps_it);
  for (const std::string& excluded : excluded_by(plain_key)) {
    new_list&& excluded != plain_key ? fixed_.erase(excluded) : remove(excluded);
  }
  set(key, {std::move(value), "--set"});
  overridden_ = true;
}

u64 Deck::cases() const {
  u64 count = 1;
  u64 bytes = 0;
  for (const auto& [key, setting] : fixed_.all()) bytes += setting.value.as_toml().size();
  for (const Axis& axis : sweep_) {
    u64 length = 0;
    u64 axis_bytes = 0;
    for (const Swept& swept : axis) {
      length += swept.values.size();
      axis_bytes += Value{swept.values}.as_toml().size();
    }
    bytes = bytes * length + count * axis_bytes;
    count *= length;
    if (count > kMaxCases) {
      fail(Status::bad_input, "{}: the sweep makes more than {}; split it between decks",
           axis.back().origin, counted(kMaxCases, "case"));
    }
    if (bytes > kMaxCasesBytes) {
      fail(Status::bad_input,
           "{}: the cases would hold more than {} of settings; shorten the lists, or split the "
           "sweep between decks",
           axis.back().origin, human_bytes(kMaxCasesBytes));
    }
  }
  return count;
}

std::vector<std::pair<std::string, Setting>> Deck::choices_in(u64 k) const {
  std::vector<std::pair<std::string, Setting>> choices;
  for (auto axis = sweep_.rbegin(); axis != sweep_.rend(); ++axis) {
    u64 length = 0;
    for (const Swept& swept : *axis) length += swept.values.size();
    u64 place = k % length;
    k /= length;
    auto swept = axis->begin();
    for (; place >= swept->values.size(); ++swept) place -= swept->values.size();
    choices.emplace_back(swept->key, Setting{swept->values[place], swept->origin});
  }
  std::ranges::reverse(choices);
  return choices;
}

Settings Deck::settings_of(u64 k) const {
  Settings settings = fixed_;
  for (auto& [key, setting] : choices_in(k)) settings.set(key, std::move(setting));
  if (const auto found = settings.all().find(kPathKey); found != settings.all().end()) {
    Setting path = found->second;
    anchor(path.value, path_.parent_path());
    settings.set(std::string(kPathKey), std::move(path));
  }
  return settings;
}

std::vector<std::pair<std::string, std::string>> Deck::swept_in(u64 k) const {
  const Settings settings = settings_of(k);
  std::vector<std::pair<std::string, std::string>> swept;
  for (const auto& [key, setting] : choices_in(k)) {
    swept.emplace_back(key, settings.all().at(key).value.as_toml());
  }
  return swept;
}

std::string Deck::label_of(u64 k) const {
  std::string label;
  for (const auto& [key, value] : swept_in(k)) {
    label += fmt::format("{}{} = {}", label.empty() ? "" : ", ", key, value);
  }
  return label;
}

std::string Deck::as_toml() const {
  if (!overridden_) return text_;
  std::string text;
  for (const auto& [key, setting] : fixed_.all()) {
    text += fmt::format("{} = {}\n", key, setting.value.as_toml());
  }
  if (!sweep_.empty()) text += "\n[sweep]\n";
  for (const Axis& axis : sweep_) {
    for (const Swept& swept : axis) {
      text += fmt::format("\"{}\" = {}\n", swept.key, Value{swept.values}.as_toml());
    }
  }
  return text;
}

}  // namespace octopir
