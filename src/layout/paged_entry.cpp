#include "layout/paged_entry.hpp"

#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/range.hpp"
#include "layout/leb128.hpp"

namespace octopir::paged {
namespace {

// The tag of a general entry.
enum GeneralTag : u8 {
  kSpelled = 1,     ///< the key is cut out of the content
  kInCapitals = 2,  ///< where it was written so
  kInNibbles = 4,   ///< the key is stored two digits to a byte
  kIsPart = 8,
  kGeneralEntry = 0x40,
};

// A short entry is the line of a hash and a count, which would otherwise be a fifth framing. Its
// tag has a bit for capitals, two for the hash's length and four for that of the line's tail.
constexpr u8 kShortEntry = 0x80;
constexpr u8 kShortInCapitals = 0x40;
constexpr std::array<u64, 4> kHashDigits{32, 40, 64, 128};
constexpr u64 kLongestTail = 15;

/// Sixteen characters, and the way back from each to its nibble.
struct Alphabet {
  std::string_view letters;
  std::array<u8, 256> nibble{};  ///< 16 for any other character

  constexpr explicit Alphabet(std::string_view sixteen) : letters(sixteen) {
    nibble.fill(16);
    for (u8 i = 0; i < 16; ++i) nibble[static_cast<u8>(letters[i])] = i;
  }

  bool spells(std::string_view text) const {
    return std::ranges::all_of(bytes_of(text), [&](u8 c) { return nibble[c] < 16; });
  }

  /// The first of each two characters goes in the high nibble.
  void pack(Bytes& to, std::string_view text) const {
    to.resize(to.size() + ceil_div(text.size(), 2));
    u8* out = to.data() + to.size() - ceil_div(text.size(), 2);
    const ByteView in = bytes_of(text);
    for (size_t i = 0; i + 1 < in.size(); i += 2) *out++ = nibble[in[i]] << 4 | nibble[in[i + 1]];
    if (in.size() % 2 != 0) *out = nibble[in.back()] << 4;
  }

  void unpack(std::string& to, ByteView packed, u64 count) const {
    to.resize(to.size() + count);
    char* out = to.data() + to.size() - count;
    for (u64 i = 0; i < count; ++i) out[i] = letters[packed[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15];
  }
};

constexpr Alphabet kHexAlphabet("0123456789abcdef");
constexpr Alphabet kTailAlphabet("0123456789:,.- \t");

constexpr char capital(char c) {
  return static_cast<char>(c - (static_cast<u8>(c - 'a') < 26 ? 'a' - 'A' : 0));
}

struct Spelling {
  u8 flags = 0;
  u64 at = 0;
};

/// Looks only near the content's start, where rows have their keys.
Spelling find_spelling(const Entry& entry) {
  constexpr size_t kFarthest = 1024;
  const std::string_view key = entry.key;
  const std::string_view start = entry.content.substr(0, kFarthest + key.size());
  if (key.size() < 2 || key.size() > start.size()) return {};
  if (const size_t at = start.find(key); at != start.npos) return {kSpelled, at};
  thread_local std::string capitals;
  capitals.resize(key.size());
  std::ranges::transform(key, capitals.begin(), capital);
  const size_t at = capitals == key ? start.npos : start.find(capitals);
  return at == start.npos ? Spelling{} : Spelling{kSpelled | kInCapitals, at};
}

bool append_if_short(Bytes& to, const Entry& entry, Spelling spelling) {
  const u64 size = std::ranges::find(kHashDigits, entry.key.size()) - kHashDigits.begin();
  if (size == kHashDigits.size() || spelling.flags == 0 || spelling.at != 0 || !entry.is_whole() ||
      !entry.content.ends_with('\n')) {
    return false;
  }
  std::string_view tail = entry.content.substr(entry.key.size());
  tail.remove_suffix(1);
  if (tail.size() > kLongestTail || !kTailAlphabet.spells(tail)) return false;
  const u8 capitals = (spelling.flags & kInCapitals) != 0 ? kShortInCapitals : 0;
  to.push_back(static_cast<u8>(kShortEntry | capitals | size << 4 | tail.size()));
  kHexAlphabet.pack(to, entry.key);
  kTailAlphabet.pack(to, tail);
  return true;
}

void require_well_formed(bool holds) {
  if (!holds) fail(Status::bad_reply, "a page has a malformed entry, as it was published");
}

u64 take_size(ByteView& rest) {
  const std::optional<u64> size = take_leb128(rest);
  require_well_formed(size && *size <= kMaxRecordBytes);
  return size.value_or(0);
}

ByteView take_bytes(ByteView& rest, u64 count) {
  require_well_formed(count <= rest.size());
  return std::exchange(rest, rest.subspan(count)).first(count);
}

}  // namespace

void each_part(const Entry& entry, u64 part_bytes, const VisitEntry& visit) {
  if (part_bytes == 0 || entry.content.size() <= part_bytes) return visit(entry);
  if (entry.key.size() > kMaxSplitKeyBytes) {
    fail(Status::bad_input,
         "a key has {} bytes, and each part of its record would repeat it; with --split, choose "
         "keys of at most {}",
         entry.key.size(), kMaxSplitKeyBytes);
  }
  for (u64 part = 0; part * part_bytes < entry.record_bytes; ++part) {
    visit(
        {entry.key, entry.content.substr(part * part_bytes, part_bytes), part, entry.record_bytes});
  }
}

void append_entry(Bytes& to, KeyRule rule, const Entry& entry) {
  const Spelling spelling = rule.indices ? Spelling{} : find_spelling(entry);
  if (rule.hex && append_if_short(to, entry, spelling)) return;

  const u64 cut = spelling.flags != 0 ? entry.key.size() : 0;
  to.push_back(kGeneralEntry | spelling.flags | (rule.hex ? kInNibbles : 0) |
               (entry.is_whole() ? 0 : kIsPart));
  append_leb128(to, entry.key.size());
  append_leb128(to, entry.content.size() - cut);
  if (spelling.flags != 0) append_leb128(to, spelling.at);
  if (!entry.is_whole()) {
    append_leb128(to, entry.part);
    append_leb128(to, entry.record_bytes);
  }
  rule.hex ? kHexAlphabet.pack(to, entry.key) : append(to, bytes_of(entry.key));
  append(to, bytes_of(entry.content.substr(0, spelling.at)));
  append(to, bytes_of(entry.content.substr(spelling.at + cut)));
}

std::optional<StoredEntry> StoredEntry::take(ByteView& page) {
  if (page.empty() || page.front() == 0) return std::nullopt;
  StoredEntry entry;
  const u8 tag = page.front();
  ByteView rest = page.subspan(1);
  tag >= kShortEntry ? entry.read_short(tag, rest) : entry.read_general(tag, rest);
  if ((entry.flags_ & kIsPart) == 0) entry.record_bytes_ = entry.content_bytes();
  entry.bytes_ = take_bytes(page, page.size() - rest.size());
  return entry;
}

void StoredEntry::read_short(u8 tag, ByteView& rest) {
  is_short_ = true;
  flags_ = kSpelled | kInNibbles | ((tag & kShortInCapitals) != 0 ? kInCapitals : 0);
  key_size_ = kHashDigits[tag >> 4 & 3];
  rest_size_ = (tag & kLongestTail) + 1;  // with the line feed
  key_ = take_bytes(rest, key_size_ / 2);
  rest_ = take_bytes(rest, rest_size_ / 2);
}

void StoredEntry::read_general(u8 tag, ByteView& rest) {
  require_well_formed((tag & 0xF0) == kGeneralEntry);
  flags_ = tag;
  key_size_ = take_size(rest);
  rest_size_ = take_size(rest);
  if ((tag & kSpelled) != 0) key_at_ = take_size(rest);
  require_well_formed(key_at_ <= rest_size_);
  if ((tag & kIsPart) != 0) {
    part_ = take_size(rest);
    record_bytes_ = take_size(rest);
  }
  key_ = take_bytes(rest, (tag & kInNibbles) != 0 ? ceil_div(key_size_, 2) : key_size_);
  rest_ = take_bytes(rest, rest_size_);
}

u64 StoredEntry::content_bytes() const {
  return rest_size_ + ((flags_ & kSpelled) != 0 ? key_size_ : 0);
}

std::string_view StoredEntry::key(std::string& scratch) const {
  if ((flags_ & kInNibbles) == 0) return text_of(key_);
  scratch.clear();
  kHexAlphabet.unpack(scratch, key_, key_size_);
  return scratch;
}

void StoredEntry::append_content(std::string& to) const {
  to += text_of(rest_.first(key_at_));
  if ((flags_ & kSpelled) != 0) {
    std::string scratch;
    const std::string_view form = key(scratch);
    to += form;
    const auto spelled = to.end() - std::ssize(form);
    if ((flags_ & kInCapitals) != 0) std::transform(spelled, to.end(), spelled, capital);
  }
  if (is_short_) {
    kTailAlphabet.unpack(to, rest_, rest_size_ - 1);
    to += '\n';
  } else {
    to += text_of(rest_.subspan(key_at_));
  }
}

}  // namespace octopir::paged
