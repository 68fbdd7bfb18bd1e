#include "pack/odd_keys.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

#include "pack/encoding.hpp"
#include "pack/values.hpp"

namespace octopir {
namespace {

constexpr Doubt kEmptyKey{"whose key is empty", "check --key and --separator"};
constexpr Doubt kSpacedKey{"whose key starts or ends with a space, which a lookup must give too",
                           "remove it, or check --separator"};
constexpr Doubt kForeignKey{"whose key is not UTF-8, and is found only by the same bytes",
                            "give --encoding, such as WINDOWS-1252"};
constexpr Doubt kHiddenInKey{
    "whose key has a tab, a line break, or a character that is unseen or was lost",
    "remove it, or check --separator and --encoding"};
constexpr Doubt kUnnormalKey{
    "whose key is not in the Unicode form that keyboards give, as when an accent is a character of "
    "its own (NFD)",
    "convert the file with `uconv -x nfc`"};
constexpr Doubt kQuotedKey{"whose key has a quote left on it",
                           "remove it, or check --format and --quotes"};
constexpr Doubt kCommentedKey{"whose key seems to have a comment left on it",
                              "remove it, or give its mark, as in --comment '#'"};
constexpr Doubt kMangledKey{"whose key a spreadsheet seems to have changed",
                            "export the file again, with that column as text"};
constexpr Doubt kPointedKey{"whose key is a whole number with '.0', which a lookup must give too",
                            "export the file again, with that column as text",
                            Doubt::Matters::if_usual};

// One pass finds which of the slower checks a key needs. Most need none.
enum Has : u8 { kControl = 1, kSpace = 2, kHigh = 4, kRareHigh = 8, kSign = 16, kQuote = 32 };

constexpr auto kHas = [] {
  std::array<u8, 256> has{};
  for (int byte = 0; byte < 0x20; ++byte) has[byte] = kControl;
  for (int byte = 0x80; byte < 0x100; ++byte) {
    // Latin and Cyrillic letters and CJK ideographs are all visible, and have one form.
    const bool usual = byte < 0xC0 || (byte >= 0xC3 && byte <= 0xCB) || byte == 0xD0 ||
                       byte == 0xD1 || (byte >= 0xE4 && byte <= 0xE9);
    has[byte] = usual ? kHigh : kHigh | kRareHigh;
  }
  has[0x7F] = kControl;
  has[' '] = kSpace;
  has['"'] = has['\''] = kQuote;
  has['+'] = has['-'] = has['#'] = has['='] = kSign;
  return has;
}();

/// Persian, the Indic scripts and their neighbours are typed with joiners, and so are emoji.
bool takes_a_joiner(utf8proc_int32_t c) {
  const auto within = [&](int first, int last) { return first <= c && c <= last; };
  return within(0x0600, 0x109F) || within(0x1780, 0x18AF) || within(0x2600, 0x27BF) ||
         c == 0xFE0F || within(0x1F300, 0x1FAFF);
}

/// `key` is UTF-8.
const Doubt* doubt_about_unseen(std::string_view key) {
  const Doubt* doubt = nullptr;
  utf8proc_int32_t c = 0;
  for (ByteView rest = bytes_of(key); !rest.empty();) {
    const utf8proc_int32_t before = c;
    const bool is_first = rest.size() == key.size();
    const utf8proc_ssize_t bytes = utf8proc_iterate(rest.data(), std::ssize(rest), &c);
    if (bytes < 0) return &kForeignKey;
    rest = rest.subspan(bytes);
    const utf8proc_category_t kind = utf8proc_category(c);
    if ((kind == UTF8PROC_CATEGORY_ZS || c == '\t') && (is_first || rest.empty()))
      return &kSpacedKey;
    // Chinese and Japanese keyboards give the wide space.
    if (c == ' ' || c == 0x3000) continue;
    if ((c == 0x200C || c == 0x200D) && takes_a_joiner(before)) continue;
    if (kind == UTF8PROC_CATEGORY_ZS || kind == UTF8PROC_CATEGORY_ZL ||
        kind == UTF8PROC_CATEGORY_ZP || kind == UTF8PROC_CATEGORY_CC ||
        kind == UTF8PROC_CATEGORY_CF || c == 0xFFFD) {
      doubt = &kHiddenInKey;
    }
  }
  return doubt;
}

bool has_any(std::string_view key, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return key.find(part) != key.npos; });
}

bool has_quote_left_on(std::string_view key) {
  if (key.starts_with('\'')) return key.size() > 1 && (key.ends_with('\'') || is_digit(key[1]));
  return key.starts_with('"') || key.starts_with("“") || key.starts_with("‘");
}

/// Other than for inches or seconds, as in `5" disk`.
bool has_unpaired_quote(std::string_view key) {
  if (std::ranges::count(key, '"') % 2 == 0) return false;
  const u64 at = key.find('"');
  return at == 0 || !is_digit(key[at - 1]) || (at + 1 < key.size() && key[at + 1] != ' ');
}

/// 1.23E+15 for a long number, 2-Sep for SEPT2, ="007" to keep the zeros, or an error's name.
bool is_from_a_spreadsheet(std::string_view key) {
  if (key.starts_with("=\"") || key.starts_with("####")) return true;
  if (key.starts_with('#')) return has_any(key, {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!"});
  const auto is_number = [](std::string_view text) {
    return !text.empty() && is_digit(text[0]) &&
           text.find_first_not_of("0123456789.,") == text.npos;
  };
  const auto is_month = [](std::string_view text) {
    constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
    return text.size() == 3 && kMonths.find(text) != kMonths.npos && kMonths.find(text) % 3 == 0;
  };
  if (const u64 plus = key.find('+'); plus != key.npos) {
    return plus > 1 && (key[plus - 1] == 'E' || key[plus - 1] == 'e') &&
           is_number(key.substr(0, plus - 1)) && is_number(key.substr(plus + 1));
  }
  const u64 dash = key.find('-');
  if (dash == key.npos || key.size() > 6) return false;
  const std::string_view left = key.substr(0, dash);
  const std::string_view right = key.substr(dash + 1);
  return (is_number(left) && is_month(right)) || (is_month(left) && is_number(right));
}

bool is_nfc(std::string_view key) {
  utf8proc_uint8_t* composed = nullptr;
  const utf8proc_ssize_t bytes =
      utf8proc_map(bytes_of(key).data(), std::ssize(key), &composed,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const bool same = bytes >= 0 && text_of({composed, static_cast<u64>(bytes)}) == key;
  std::free(composed);
  return same;
}

}  // namespace

const Doubt* doubt_about_key(std::string_view key, bool may_have_comments, bool is_normalised) {
  if (key.empty()) return &kEmptyKey;
  u8 found = 0;
  if (any_byte(key, [](auto c) { return (c <= '-') | (c == '=') | (c == 0x7F); })) {
    for (const u8 byte : bytes_of(key)) found |= kHas[byte];
  }
  const auto has = [&](int kinds) { return (found & kinds) != 0; };

  if (has(kHigh) && !is_utf8(key)) return &kForeignKey;
  if (may_have_comments && has(kControl | kSpace) && has_any(key, {" #", "\t#", " ;", " //"})) {
    return &kCommentedKey;
  }
  if (has(kControl | kRareHigh) || key.starts_with(' ') || key.ends_with(' ')) {
    if (const Doubt* doubt = doubt_about_unseen(key)) return doubt;
  }
  if (has(kQuote | kHigh) && has_quote_left_on(key)) return &kQuotedKey;
  if (has(kQuote) && has_unpaired_quote(key)) return &kQuotedKey;
  if (has(kSign) && is_from_a_spreadsheet(key)) return &kMangledKey;
  if (key.ends_with(".0") && std::all_of(key.begin(), key.end() - 2, is_digit)) return &kPointedKey;
  return has(kRareHigh) && !is_normalised && !is_nfc(key) ? &kUnnormalKey : nullptr;
}

}  // namespace octopir
