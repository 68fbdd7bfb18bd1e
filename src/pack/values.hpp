// What a piece of a user's text looks like.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

namespace octopir {

/// Without white space at either end. DOS's end-of-file mark counts as that.
std::string_view trimmed(std::string_view text);

inline bool is_blank(std::string_view text) {
  return text.empty() || (static_cast<unsigned char>(text[0]) <= ' ' && trimmed(text).empty());
}

inline bool is_digit(char c) { return '0' <= c && c <= '9'; }

/// `test` takes a vector of signed bytes, and must not hold for 'a'. Every line of a table comes
/// here several times, and a loop over single bytes would be a third of the reading.
bool any_byte(std::string_view text, auto test) {
  using Chars [[gnu::vector_size(16)]] = signed char;
  Chars chars = Chars{} + 'a';
  if (text.size() < sizeof chars) text.copy(reinterpret_cast<char*>(&chars), text.size());
  auto found = test(chars);
  for (std::size_t at = 0; text.size() >= sizeof chars && at < text.size(); at += sizeof chars) {
    std::memcpy(&chars, &text[std::min(at, text.size() - sizeof chars)], sizeof chars);
    found |= test(chars);
  }
  return __builtin_bit_cast(__uint128_t, found) != 0;
}

template <char... kWanted>
bool has_one_of(std::string_view text) {
  return any_byte(text, [](auto chars) { return ((chars == kWanted) | ...); });
}

inline bool is_url(std::string_view text) { return text.find("://") != text.npos; }

/// IPv4 or IPv6, in brackets or not, and with any zone, prefix length or port.
bool is_ip_address(std::string_view text);

/// A URL, an IPv6 or hardware address, or a date and time: its colons separate no fields.
bool has_own_colons(std::string_view text);

/// As in lists of breached passwords: sixteen or more hexadecimal digits, a colon and a number.
bool is_hash_and_count(std::string_view text);

/// A number, a date, a host, a mail address or a path: what a column is hardly ever called.
bool is_value(std::string_view text);

}  // namespace octopir
