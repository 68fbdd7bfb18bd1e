#include "layout/key_form.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

namespace octopir::paged {
namespace {

constexpr char small_letter(char c) {
  return static_cast<char>(c + (static_cast<u8>(c - 'A') < 26 ? 'a' - 'A' : 0));
}

bool put_hex_form(std::string_view key, std::string& form) {
  static constexpr auto kDigit = [] {
    std::array<char, 256> digit{};
    for (const char c : std::string_view("0123456789abcdefABCDEF")) digit[c] = small_letter(c);
    return digit;
  }();
  form.resize(key.size());
  char* end = form.data();
  for (const char c : key) {
    const char digit = kDigit[static_cast<u8>(c)];
    if (digit != 0) {
      *end++ = digit;
    } else if (c != ':' && c != '-') {
      return false;
    }
  }
  form.resize(end - form.data());
  return !form.empty();
}

/// Leaves text that is not UTF-8 as it is.
void map_unicode(std::string& text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t bytes =
      utf8proc_map(bytes_of(text).data(), std::ssize(text), &mapped,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | options));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  if (bytes == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (bytes >= 0) text.assign(reinterpret_cast<const char*>(mapped), bytes);
}

}  // namespace

bool put_key_form(KeyRule rule, std::string_view key, std::string& form) {
  if (rule.hex) return put_hex_form(key, form);
  form.assign(key);
  if (rule.ignore_case) std::ranges::transform(form, form.begin(), small_letter);
  u8 all_bits = 0;
  for (const u8 byte : bytes_of(key)) all_bits |= byte;
  if (all_bits < 0x80) return true;

  // Folding turns the Greek iota below into a letter, so the marks must be in order before it.
  if (rule.ignore_case) map_unicode(form, UTF8PROC_DECOMPOSE);
  map_unicode(form, UTF8PROC_COMPOSE | (rule.ignore_case ? UTF8PROC_CASEFOLD : 0));
  return true;
}

std::string index_form(u64 index) {
  return std::string(text_of(bytes_of(index).first((std::bit_width(index) + 7) / 8)));
}

u64 index_in(std::string_view form) {
  u64 index = 0;
  form.copy(reinterpret_cast<char*>(&index), sizeof index);
  return index;
}

}  // namespace octopir::paged
