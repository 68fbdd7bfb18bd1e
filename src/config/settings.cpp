#include "config/settings.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "config/quantity.hpp"

namespace octopir {
namespace {

std::string toml_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    const bool control = static_cast<u8>(c) < 0x20 || c == 0x7F;
    out += control ? fmt::format("\\u{:04x}", static_cast<u8>(c)) : std::string(1, c);
  }
  return out + '"';
}

}  // namespace

std::string Value::as_toml() const {
  if (const auto* flag = std::get_if<bool>(&held)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<std::int64_t>(&held)) return std::to_string(*number);
  if (const auto* text = std::get_if<std::string>(&held)) return toml_string(*text);
  if (const auto* other = std::get_if<Other>(&held)) return other->text;
  std::string items;
  for (const Value& item : std::get<List>(held)) {
    items += (items.empty() ? "" : ", ") + item.as_toml();
  }
  return "[" + items + "]";
}

const std::string& Settings::origin_of(std::string_view key) const {
  const auto found = all_.find(key);
  return found == all_.end() ? source_ : found->second.origin;
}

void Settings::refuse_value(std::string_view key, std::string_view expected) const {
  constexpr std::size_t kLongest = 80;
  const std::string given = all_.find(key)->second.value.as_toml();
  refuse(key, "{} must be {}, not {}{}", key, expected, given.substr(0, kLongest),
         given.size() > kLongest ? "..." : "");
}

template <class T>
const T* Settings::typed(std::string_view key, std::string_view expected) const {
  const auto found = all_.find(key);
  if (found == all_.end()) return nullptr;
  const T* value = std::get_if<T>(&found->second.value.held);
  if (value == nullptr) refuse_value(key, expected);
  return value;
}

template <class T>
std::optional<std::vector<T>> Settings::list(std::string_view key,
                                             std::string_view expected) const {
  const auto* items = typed<Value::List>(key, expected);
  if (items == nullptr) return std::nullopt;
  std::vector<T> values;
  for (const Value& item : *items) {
    if (!std::holds_alternative<T>(item.held)) refuse_value(key, expected);
    values.push_back(std::get<T>(item.held));
  }
  return values;
}

std::optional<bool> Settings::flag(std::string_view key) const {
  const bool* value = typed<bool>(key, "true or false");
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::optional<u64> Settings::integer(std::string_view key, u64 min, u64 max) const {
  const std::string expected = fmt::format("an integer from {} to {}", min, max);
  const auto* value = typed<std::int64_t>(key, expected);
  if (value == nullptr) return std::nullopt;
  if (std::cmp_less(*value, min) || std::cmp_greater(*value, max)) refuse_value(key, expected);
  return *value;
}

std::optional<std::string> Settings::text(std::string_view key) const {
  const auto* value = typed<std::string>(key, "text in quotes");
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::optional<std::string> Settings::choice(std::string_view key,
                                            const std::vector<std::string>& allowed) const {
  std::vector<std::string> quoted(allowed.size());
  std::ranges::transform(allowed, quoted.begin(), toml_string);
  const std::string expected = listed(quoted, "or");
  const auto* value = typed<std::string>(key, expected);
  if (value == nullptr) return std::nullopt;
  if (std::ranges::find(allowed, *value) == allowed.end()) refuse_value(key, expected);
  return *value;
}

std::optional<u64> Settings::byte_count(std::string_view key, u64 min, u64 max) const {
  const auto found = all_.find(key);
  if (found == all_.end()) return std::nullopt;
  const auto& held = found->second.value.held;
  std::optional<u64> count;
  if (const auto* words = std::get_if<std::string>(&held)) count = parse_size(*words);
  if (const auto* number = std::get_if<std::int64_t>(&held); number != nullptr && *number >= 0) {
    count = *number;
  }
  if (!count || *count < min || *count > max) {
    const bool bounded = max < std::numeric_limits<u64>::max();
    refuse_value(key, fmt::format("a number of bytes, or a size such as \"4 KiB\" or \"1.5 GB\", "
                                  "from {} {}",
                                  human_bytes(min), bounded ? "to " + human_bytes(max) : "up"));
  }
  return count;
}

std::optional<std::vector<u64>> Settings::integers(std::string_view key) const {
  constexpr std::string_view kExpected = "a list of integers from 0 up, such as [0, 3]";
  const auto values = list<std::int64_t>(key, kExpected);
  if (!values) return std::nullopt;
  if (std::ranges::any_of(*values, [](std::int64_t v) { return v < 0; })) {
    refuse_value(key, kExpected);
  }
  return std::vector<u64>(values->begin(), values->end());
}

std::optional<std::vector<std::string>> Settings::texts(std::string_view key) const {
  return list<std::string>(key, R"(a list of texts in quotes, such as ["a", "b"])");
}

}  // namespace octopir
