#include "cli/key_list.hpp"

#include <charconv>

#include "base/text.hpp"
#include "cli/record_json.hpp"
#include "pack/text_input.hpp"

namespace octopir::cli {
namespace {

constexpr u64 kMostListedKeys = u64{1} << 20;
constexpr u64 kLongestListedKey = 64 * kKiB;

/// A way in which a line may not be the key that its writer had in mind.
struct Oddity {
  bool (*holds)(std::string_view key);
  const char* what;
};

bool has_outer_space(std::string_view key) {
  const auto at_an_end = [&](std::string_view space) {
    return key.starts_with(space) || key.ends_with(space);
  };
  return at_an_end(" ") || at_an_end("\u00A0");
}

constexpr Oddity kOddities[]{
    {has_outer_space, "starts or ends with a space, which counts as part of it"},
    {[](std::string_view key) { return key.find('\t') != std::string_view::npos; },
     "has a tab; the whole line is the key, so give one column only"},
    {[](std::string_view key) { return key.size() > 1 && key.front() == '"' && key.back() == '"'; },
     "is in quotes, which count as part of it"},
    {[](std::string_view key) { return !is_utf8(key); },
     "is not UTF-8; if the list has another encoding, name it with --encoding"}};

/// Such a key would otherwise pass for one that is not in the database.
void warn_of_odd_absences(std::span<const Target> targets, std::span<const Fetched> fetched) {
  for (const Oddity& oddity : kOddities) {
    std::vector<u64> lines;
    for (u64 i = 0; i < targets.size(); ++i) {
      const Target& target = targets[i];
      if (!fetched[i].found && oddity.holds(target.key.value_or(""))) lines.push_back(target.line);
    }
    if (lines.empty()) continue;
    warn(fmt::format(
        "the key on line {} is absent, and {}{}", lines.front(), oddity.what,
        lines.size() > 1 ? fmt::format(" ({} like it)", counted(lines.size() - 1, "other")) : ""));
  }
}

}  // namespace

std::vector<Target> read_key_list(const fs::path& path,
                                  const std::optional<std::string>& encoding) {
  TextInput input({.input = path, .encoding = encoding}, /*every_cr_ends_a_line=*/true);
  std::vector<Target> targets;
  while (const std::optional<Line> line = input.next()) {
    std::string_view key = line->text;
    if (key.starts_with(kUtf8Mark)) key.remove_prefix(kUtf8Mark.size());  // where files were joined
    if (key.empty()) continue;
    if (key.find('\0') != std::string_view::npos) {
      fail(Status::bad_input,
           "line {} of {} has a zero byte; save the list as UTF-8 text, or give --encoding",
           line->number, input.name());
    }
    if (key.size() > kLongestListedKey) {
      fail(Status::bad_input, "line {} of {} is longer than {}; give one key a line", line->number,
           input.name(), human_bytes(kLongestListedKey));
    }
    if (targets.size() == kMostListedKeys) {
      fail(Status::bad_input, "{} has more than {}; split the list", input.name(),
           counted(kMostListedKeys, "key"));
    }
    targets.push_back({.key = std::string(key), .confidential = true, .line = line->number});
  }
  if (targets.empty()) fail(Status::bad_input, "{} has no keys; give one a line", input.name());
  return targets;
}

void read_numerals_as_indices(std::span<Target> targets, const Header& header) {
  if (header.has_keys()) return;
  for (Target& target : targets) {
    const std::string key = target.key.value_or("");
    u64 index = 0;
    std::from_chars(key.data(), key.data() + key.size(), index);
    if (target.line == 0 || std::to_string(index) != key) continue;
    target.index = index;
    target.key.reset();
  }
}

void write_key_list(const Output& output, const Directory& directory,
                    std::span<const Target> targets, std::span<const Fetched> fetched) {
  require_sound(targets, fetched);
  std::string lines;
  for (u64 i = 0; i < targets.size(); ++i) {
    const Target& target = targets[i];
    lines += record_json(directory,
                         target.key ? target : Target{.key = std::to_string(target.index.value())},
                         fetched[i]);
  }
  output.write(bytes_of(lines));
  warn_of_odd_absences(targets, fetched);
  for (const Fetched& one : fetched) {
    if (!one.too_long.empty()) fail(Status::bad_input, "{}", one.too_long);
  }
}

}  // namespace octopir::cli
