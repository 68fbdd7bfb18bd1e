#include "cli/key_list.hpp"

#include <charconv>

#include "base/text.hpp"
#include "cli/record_json.hpp"
#include "pack/text_input.hpp"
#include "pack/values.hpp"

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

constexpr Oddity kHashAndCount{is_hash_and_count,
                               "seems to be a hash and a count; give the hash alone"};

constexpr Oddity kOddities[]{
    kHashAndCount,
    {has_outer_space, "starts or ends with a space, which counts as part of it"},
    {[](std::string_view key) { return key.find('\t') != std::string_view::npos; },
     "has a tab; the whole line is the key, so give one column only"},
    {[](std::string_view key) { return key.size() > 1 && key.front() == '"' && key.back() == '"'; },
     "is in quotes, which count as part of it"},
    {[](std::string_view key) { return !is_utf8(key); },
     "is not UTF-8; if the list has another encoding, name it with --encoding"}};

/// Such a key would otherwise pass for one that is not in the database.
void warn_of_absences(const Oddity& oddity, std::span<const Target> targets,
                      std::span<const Fetched> fetched) {
  std::vector<const Target*> odd;
  for (u64 i = 0; i < targets.size(); ++i) {
    if (!fetched[i].found && oddity.holds(targets[i].key.value_or(""))) odd.push_back(&targets[i]);
  }
  if (odd.empty()) return;
  warn(fmt::format(
      "{} is absent, and {}{}", odd.front()->name(), oddity.what,
      odd.size() > 1 ? fmt::format(" ({} like it)", counted(odd.size() - 1, "other")) : ""));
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

void warn_of_count_in_key(const Shape& shape, const Target& target, const Fetched& fetched) {
  if (!shape.key_rule.hex || !fetched.problem.empty()) return;
  warn_of_absences(kHashAndCount, {&target, 1}, {&fetched, 1});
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
  for (const Oddity& oddity : kOddities) warn_of_absences(oddity, targets, fetched);
  for (const Fetched& one : fetched) {
    if (!one.too_long.empty()) fail(Status::bad_input, "{}", one.too_long);
  }
}

}  // namespace octopir::cli
