#include "pack/values.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace octopir {
namespace {

bool is_address_of(int family, std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size()) return false;
  text.copy(terminated.data(), text.size());
  in6_addr address{};
  return inet_pton(family, terminated.data(), &address) == 1;
}

bool is_ipv6(std::string_view text) {
  if (text.starts_with('[')) text.remove_prefix(1);
  // A range, or a remark, may follow.
  const auto is_part = [](unsigned char c) {
    return std::isxdigit(c) != 0 || c == ':' || c == '.';
  };
  const std::size_t end = std::ranges::find_if_not(text, is_part) - text.begin();
  const bool ends = end == text.size() || std::isalpha(static_cast<unsigned char>(text[end])) == 0;
  return ends && is_address_of(AF_INET6, text.substr(0, end));
}

/// Whether `text` starts as `pattern` does, in which 9 is any digit, and F any hexadecimal one.
bool starts_like(std::string_view text, std::string_view pattern) {
  const auto fits = [](char c, char wanted) {
    if (wanted == 'F') return std::isxdigit(static_cast<unsigned char>(c)) != 0;
    return wanted == '9' ? is_digit(c) : c == wanted;
  };
  return std::ranges::equal(text.substr(0, pattern.size()), pattern, fits);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n\x1A";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpaces)));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

bool is_ip_address(std::string_view text) { return is_address_of(AF_INET, text) || is_ipv6(text); }

bool has_own_colons(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == text.npos) return false;
  if (text.substr(colon).starts_with("://")) return true;
  if (colon <= 5) return starts_like(text, "FF:FF:FF:FF:FF:FF") || is_ipv6(text);
  return starts_like(text, "9999-99-99T99:99") || starts_like(text, "9999-99-99 99:99");
}

bool is_hash_and_count(std::string_view text) {
  const auto colon = text.find_first_not_of("0123456789abcdefABCDEF");
  return colon != text.npos && colon >= 16 && text[colon] == ':' && colon + 1 < text.size() &&
         std::ranges::all_of(text.substr(colon + 1), is_digit);
}

bool is_value(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty()) return false;
  if (is_digit(text[0])) return true;
  // "No." and "Price / kg" are names.
  return text.find(' ') == text.npos && text.find_first_of(".@:/") < text.size() - 1;
}

}  // namespace octopir
