#include "pack/text_input.hpp"

#include <locale>

#include "base/log.hpp"
#include "base/text.hpp"
#include "store/database.hpp"

namespace octopir {
namespace {

using namespace std::string_view_literals;

template <class Wide>
const auto& utf8_facet() {
  return std::use_facet<std::codecvt<Wide, char8_t, std::mbstate_t>>(std::locale::classic());
}

/// Whether `head` has a line feed, and nearly every other byte is zero, as in Latin text in UTF-16.
bool looks_like_utf16(std::string_view head) {
  std::array<u64, 2> zeros{};
  for (u64 i = 0; i < head.size(); ++i) zeros[i % 2] += head[i] == '\0' ? 1 : 0;
  const auto [fewer, more] = std::ranges::minmax(zeros);
  return fewer == 0 && more >= 8 && more * 5 >= head.size() * 2 &&
         head.find('\n') != std::string_view::npos;
}

/// Of UTF-16: from its mark, or else from where its zeros are.
std::endian byte_order(std::string_view head) {
  if (head.starts_with("\xFF\xFE")) return std::endian::little;
  return head.starts_with("\xFE\xFF") || head.find('\0') % 2 == 0 ? std::endian::big
                                                                  : std::endian::little;
}

}  // namespace

std::string_view wide_encoding(std::string_view head) {
  if (head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  const bool marked = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  return marked || looks_like_utf16(head.substr(0, 4 * kKiB)) ? "UTF-16" : "";
}

void refuse_wide_text(std::string_view encoding, const std::string& name) {
  fail(Status::bad_input, "{0} is {1} text; save it as UTF-8, or use `iconv -f {1} -t UTF-8`", name,
       encoding);
}

void warn_if_compressed(std::string_view head, const std::string& name) {
  constexpr std::array kSignatures{
      std::pair{"\x1F\x8B\x08"sv, "gzip"}, std::pair{"\xFD\x37zXZ"sv, "xz"},
      std::pair{"\x28\xB5\x2F\xFD"sv, "zstd"}, std::pair{"PK\x03\x04"sv, "zip"}};
  for (const auto& [signature, kind] : kSignatures) {
    if (!head.starts_with(signature)) continue;
    warn(fmt::format("{} looks like {} data, not lines; decompress it first{}", name, kind,
                     kind == "zip"sv ? ", or if it is a spreadsheet, save it as CSV" : ""));
  }
}

bool is_utf8(std::string_view text) {
  u8 any = 0;
  for (const u8 byte : bytes_of(text)) any |= byte;
  if (any < 0x80) return true;
  std::mbstate_t state{};
  const auto* first = reinterpret_cast<const char8_t*>(text.data());
  return std::cmp_equal(
      utf8_facet<char32_t>().length(state, first, first + text.size(), text.size()), text.size());
}

TextInput::TextInput(const fs::path& path) : input_(path) {
  const ByteView start = input_.next_chunk();
  warn_if_compressed(text_of(start), name());
  const std::string_view encoding = wide_encoding(text_of(start));
  if (encoding == "UTF-32") refuse_wide_text(encoding, name());
  if (encoding == "UTF-16") {
    note(name() + ": converted from UTF-16 to UTF-8");
    utf16_ = byte_order(text_of(start));
  }
  decode(start);
  if (chunk_.starts_with(kUtf8Mark)) chunk_.erase(0, kUtf8Mark.size());

  // Lines that end in CR may still have a quoted LF, but then the first line ends before it.
  const u64 first = chunk_.find_first_of("\r\n");
  const bool bare_cr =
      first < chunk_.size() - 1 && chunk_[first] == '\r' && chunk_[first + 1] != '\n';
  if (bare_cr && std::ranges::count(chunk_, '\r') > std::ranges::count(chunk_, '\n') &&
      chunk_.find("\r\n") == std::string::npos) {
    terminator_ = '\r';
  }
}

void TextInput::decode(ByteView bytes) {
  if (!utf16_) {
    chunk_ = text_of(bytes);
    return;
  }
  const u64 high = utf16_ == std::endian::big ? 0 : 1;
  for (u64 i = 0; i + 1 < bytes.size(); i += 2) {
    units_.push_back(static_cast<char16_t>(bytes[i + high] << 8 | bytes[i + 1 - high]));
  }
  chunk_.resize(3 * units_.size());
  auto* const first = reinterpret_cast<char8_t*>(chunk_.data());
  std::mbstate_t state{};
  const char16_t* taken = nullptr;
  char8_t* made = nullptr;
  const auto result =
      utf8_facet<char16_t>().out(state, units_.data(), units_.data() + units_.size(), taken, first,
                                 first + chunk_.size(), made);
  chunk_.resize(made - first);
  units_.erase(0, taken - units_.data());
  if (result == std::codecvt_base::error || bytes.size() % 2 != 0 ||
      (chunk_.empty() && !units_.empty())) {
    fail(Status::bad_input, "line {} of {} is cut short or is not UTF-16; save the file again",
         lines_ + std::ranges::count(chunk_, terminator_) + 1, name());
  }
}

void TextInput::each_line(const std::function<void(std::string_view, u64)>& visit) {
  Progress progress("reading " + name(), input_.is_stream() ? 0 : input_.size());
  std::string begun;  // a line that started in an earlier chunk
  while (!chunk_.empty()) {
    std::string_view left = chunk_;
    for (u64 end = 0; (end = left.find(terminator_) + 1) != 0; left.remove_prefix(end)) {
      visit(begun.empty() ? left.substr(0, end) : begun.append(left, 0, end), ++lines_);
      begun.clear();
    }
    if (begun.size() + left.size() > kMaxRecordBytes) {
      fail(Status::bad_input, "line {} of {} is longer than the limit of {}; split it", lines_ + 1,
           name(), human_bytes(kMaxRecordBytes));
    }
    begun += left;
    const ByteView next = input_.next_chunk();
    progress.advance(next.size());
    decode(next);
  }
  if (!begun.empty()) visit(begun, ++lines_);
}

}  // namespace octopir
