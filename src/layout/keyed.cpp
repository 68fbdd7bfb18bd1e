#include "layout/keyed.hpp"

#include "base/error.hpp"
#include "layout/leb128.hpp"

namespace octopir::keyed {
namespace {

/// Every `step`-th code point from `first` to `last` is a capital, `shift` below its small letter.
struct Capitals {
  int first;
  int last;
  int step;
  int shift;
};

// Each pair is in Unicode's CaseFolding.txt, and both of its letters take two bytes.
constexpr auto kCapitals = std::to_array<Capitals>({{0xC0, 0xD6, 1, 32},
                                                    {0xD8, 0xDE, 1, 32},
                                                    {0x100, 0x12E, 2, 1},
                                                    {0x132, 0x136, 2, 1},
                                                    {0x139, 0x147, 2, 1},
                                                    {0x14A, 0x176, 2, 1},
                                                    {0x178, 0x178, 1, -121},
                                                    {0x179, 0x17D, 2, 1},
                                                    {0x218, 0x21A, 2, 1},
                                                    {0x386, 0x386, 1, 38},
                                                    {0x388, 0x38A, 1, 37},
                                                    {0x38C, 0x38C, 1, 64},
                                                    {0x38E, 0x38F, 1, 63},
                                                    {0x391, 0x3A1, 1, 32},
                                                    {0x3A3, 0x3AB, 1, 32},
                                                    {0x3C2, 0x3C2, 1, 1},
                                                    {0x400, 0x40F, 1, 80},
                                                    {0x410, 0x42F, 1, 32},
                                                    {0x490, 0x4BE, 2, 1}});

int folded(int code) {
  for (const auto& [first, last, step, shift] : kCapitals) {
    if (first <= code && code <= last && (code - first) % step == 0) return code + shift;
  }
  return code;
}

[[noreturn]] void fail_malformed() {
  fail(Status::bad_reply, "the retrieved block has a malformed entry: a server forged it");
}

u64 take_number(ByteView& bytes) {
  const std::optional<u64> number = take_leb128(bytes);
  if (!number) fail_malformed();
  return *number;
}

}  // namespace

void fold_case(std::string& text) {
  for (u64 i = 0; i < text.size(); ++i) {
    const int lead = static_cast<u8>(text[i]);
    text[i] = static_cast<char>(lead + ('A' <= lead && lead <= 'Z' ? 'a' - 'A' : 0));
    if (lead < 0xC2 || lead > 0xDF || (text[i + 1] & 0xC0) != 0x80) continue;
    const int code = folded((lead & 0x1F) << 6 | (text[i + 1] & 0x3F));
    text[i] = static_cast<char>(0xC0 | code >> 6);
    text[++i] = static_cast<char>(0x80 | (code & 0x3F));
  }
}

std::string canonical(KeyRule rule, std::string_view key) {
  std::string text;
  for (const char c : key) text.append(rule.csv && c == '"' ? 2 : 1, c);
  if (rule.ignore_case) fold_case(text);
  return text;
}

std::string_view canonical_in_row(KeyRule rule, std::string_view spelled, std::string& scratch) {
  if (!rule.ignore_case) return spelled;
  fold_case(scratch.assign(spelled));
  return scratch;
}

Hash hash_of(Sha256& sha, std::string_view canonical_key) {
  const auto words = std::bit_cast<std::array<u64, 4>>(sha.add(bytes_of(canonical_key)).finish());
  return {words[0], words[1]};
}

void append_entry_head(Bytes& to, u64 rows_bytes, Range key) {
  for (const u64 number : {rows_bytes, key.begin, key.size()}) append_leb128(to, number);
}

std::optional<Entry> take_entry(ByteView& content) {
  if (content.empty() || content.front() == 0) return std::nullopt;
  const u64 rows_bytes = take_number(content);
  const u64 key_at = take_number(content);
  const Range key{key_at, key_at + take_number(content)};
  if (rows_bytes > content.size() || key.end > rows_bytes) fail_malformed();
  const Entry entry{text_of(content.first(rows_bytes)), key};
  content = content.subspan(rows_bytes);
  return entry;
}

}  // namespace octopir::keyed
