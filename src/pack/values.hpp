// What a piece of a user's text looks like.
#pragma once

#include <array>
#include <string_view>

namespace octopir {

/// Without white space at either end. DOS's end-of-file mark counts as that.
std::string_view trimmed(std::string_view text);

inline bool is_blank(std::string_view text) {
  return text.empty() || (static_cast<unsigned char>(text[0]) <= ' ' && trimmed(text).empty());
}

inline bool is_digit(char c) { return '0' <= c && c <= '9'; }

/// By a table: of several comparisons, GCC makes a branch that random digits defeat.
template <unsigned char... kWanted>
bool has_one_of(std::string_view text) {
  static constexpr auto kIsWanted = [] {
    std::array<unsigned char, 256> table{};
    ((table[kWanted] = 1), ...);
    return table;
  }();
  unsigned found = 0;
  for (const unsigned char byte : text) found |= kIsWanted[byte];
  return found != 0;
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
