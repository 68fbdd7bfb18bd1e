// Text from files and servers, made safe to show.
#include <fmt/format.h>
#include <openssl/asn1.h>

#include <algorithm>

#include "base/range.hpp"
#include "base/text.hpp"

namespace octopir {
namespace {

/// Unicode 15's categories Cc, Cf, Zl and Zp: controls, characters that are invisible or reorder
/// their neighbours, and line breaks.
constexpr Range kUnprintable[] = {
    {0x0000, 0x0020},   {0x007F, 0x00A0},   {0x00AD, 0x00AE},   {0x0600, 0x0606},
    {0x061C, 0x061D},   {0x06DD, 0x06DE},   {0x070F, 0x0710},   {0x0890, 0x0892},
    {0x08E2, 0x08E3},   {0x180E, 0x180F},   {0x200B, 0x2010},   {0x2028, 0x202F},
    {0x2060, 0x2070},   {0xFEFF, 0xFF00},   {0xFFF9, 0xFFFC},   {0x110BD, 0x110BE},
    {0x110CD, 0x110CE}, {0x13430, 0x13440}, {0x1BCA0, 0x1BCA4}, {0x1D173, 0x1D17B},
    {0xE0001, 0xE0002}, {0xE0020, 0xE0080}};

constexpr u64 kReplacement = 0xFFFD;  ///< stands for a byte that is not UTF-8
constexpr u64 kPlane = 0x10000;

/// `text` with `escape(code, bytes)` for each unprintable character and each stray byte.
template <class Escape>
std::string escaped(std::string_view text, Escape escape) {
  constexpr Range kSurrogates{0xD800, 0xE000};
  std::string shown;
  for (ByteView rest = bytes_of(text); !rest.empty();) {
    unsigned long code = 0;
    const int length =
        UTF8_getc(rest.data(), static_cast<int>(std::min<u64>(rest.size(), 4)), &code);
    const bool valid = length > 0 && code < 17 * kPlane && !kSurrogates.contains(code);
    const ByteView bytes = rest.first(valid ? length : 1);
    if (!valid) {
      shown += escape(kReplacement, bytes);
    } else if (std::ranges::any_of(kUnprintable, [&](Range r) { return r.contains(code); })) {
      shown += escape(code, bytes);
    } else {
      shown += text_of(bytes);
    }
    rest = rest.subspan(bytes.size());
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) {
  return escaped(text, [](u64 code, ByteView bytes) {
    if (code >= kPlane) return fmt::format("\\U{:08x}", code);
    if (code >= 0xA0 && code != kReplacement) return fmt::format("\\u{:04x}", code);
    std::string each;
    for (const u8 byte : bytes) each += fmt::format("\\x{:02x}", byte);
    return each;
  });
}

std::string printable_json(std::string_view json) {
  return escaped(json, [](u64 code, ByteView bytes) {
    if (code < 0x20) return std::string(text_of(bytes));  // white space: strings have none of these
    if (code < kPlane) return fmt::format("\\u{:04x}", code);
    const u64 above = code - kPlane;
    return fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + (above >> 10), 0xDC00 + (above & 0x3FF));
  });
}

}  // namespace octopir
