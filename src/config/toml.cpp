#include "config/toml.hpp"

// toml++ 3.3 asserts things that bad input makes false, and then refuses that input properly. With
// NDEBUG it would let the optimiser assume them, so they are neither checked nor assumed.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/text.hpp"

namespace octopir {
namespace {

// Each is far above what a deck has use for.
constexpr u64 kMaxKeys = 1000;
constexpr u64 kMaxKeyBytes = 200;
constexpr u64 kMaxDots = 1000;

/// The length of the string, in any of TOML's four quotings, that `text` starts with.
std::size_t string_bytes(std::string_view text) {
  const char quote = text[0];
  const std::string fence(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  std::size_t at = fence.size();
  while (at < text.size() && !text.substr(at).starts_with(fence))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  return text.find_first_not_of(quote, at);
}

/// toml++ recurses for each part of a dotted key, with no limit, until the stack overflows. This
/// gives the line on which the dots outside strings and comments become too many, if they do.
std::optional<u64> line_of_too_many_dots(std::string_view text) {
  u64 dots = 0;
  for (std::string_view left = text; !left.empty();) {
    if (left[0] == '.' && ++dots > kMaxDots) return 1 + std::count(text.data(), left.data(), '\n');
    std::size_t skipped = 1;
    if (left[0] == '#') skipped = left.find('\n');
    if (left[0] == '"' || left[0] == '\'') skipped = string_bytes(left);
    left.remove_prefix(std::min(skipped, left.size()));
  }
  return std::nullopt;
}

Value value_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return {flag->get()};
  if (const auto* number = node.as_integer()) return {number->get()};
  // 1e6 is a float in TOML. Up to 2^53, one that is whole is exactly the integer that was meant.
  if (const double real = node.value_exact<double>().value_or(0.5);
      real == std::trunc(real) && std::abs(real) <= 0x1p53) {
    return {static_cast<std::int64_t>(real)};
  }
  if (const auto* text = node.as_string()) return {text->get()};
  if (const auto* array = node.as_array()) {
    Value::List items;
    for (const toml::node& item : *array) items.push_back(value_of(item));
    return {std::move(items)};
  }
  if (node.is_table()) return {Value::Other{"a table"}};
  std::ostringstream text;
  text << toml::node_view(node);
  return {Value::Other{text.str()}};
}

using Leaves = std::vector<std::pair<std::string, const toml::node*>>;

void collect(const toml::table& table, const std::string& prefix, const std::string& name,
             Leaves& leaves) {
  for (const auto& [part, node] : table) {
    const std::string key = prefix + std::string(part.str());
    if (key.size() > kMaxKeyBytes) {
      fail(Status::bad_input, "{}:{}: a key of more than {}; no deck has such a key, so remove it",
           name, node.source().begin.line, counted(kMaxKeyBytes, "byte"));
    }
    if (const auto* inner = node.as_table()) {
      collect(*inner, key + '.', name, leaves);
    } else {
      leaves.emplace_back(key, &node);
    }
  }
}

}  // namespace

std::vector<std::pair<std::string, Setting>> parse_toml(std::string_view text,
                                                        const std::string& name) {
  if (text.find('\0') != std::string_view::npos) {
    fail(Status::bad_input, "{}: binary or UTF-16, not a deck; give a TOML file saved as UTF-8",
         name);
  }
  if (const auto line = line_of_too_many_dots(text)) {
    fail(Status::bad_input,
         "{}:{}: more than {} outside quotes; a key has at most three parts, and none takes a "
         "fraction",
         name, *line, counted(kMaxDots, "dot"));
  }
  toml::table document;
  try {
    document = toml::parse(text);
  } catch (const toml::parse_error& error) {
    fail(Status::bad_input, "{}:{}:{}: {}; a deck is TOML, with text in double quotes", name,
         error.source().begin.line, error.source().begin.column, error.description());
  }
  Leaves leaves;
  collect(document, "", name, leaves);
  if (leaves.size() > kMaxKeys) {
    fail(Status::bad_input, "{}: {}, where a deck has at most {}; give a deck for octopir", name,
         counted(leaves.size(), "key"), with_commas(kMaxKeys));
  }
  std::ranges::sort(leaves, [](const auto& a, const auto& b) {
    return a.second->source().begin < b.second->source().begin;
  });

  std::vector<std::pair<std::string, Setting>> entries;
  for (const auto& [key, node] : leaves) {
    entries.emplace_back(
        key, Setting{value_of(*node), fmt::format("{}:{}", name, node->source().begin.line)});
  }
  return entries;
}

std::optional<Value> parse_toml_value(std::string_view text) {
  if (line_of_too_many_dots(text)) return std::nullopt;
  try {
    const toml::table document = toml::parse(fmt::format("value = {}", text));
    if (document.size() == 1) return value_of(*document.get("value"));
    return std::nullopt;
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

}  // namespace octopir
