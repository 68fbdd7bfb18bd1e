#include "pack/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <locale>

#include "base/log.hpp"
#include "pack/containers.hpp"
#include "pack/remarks.hpp"
#include "pack/values.hpp"

namespace octopir {
namespace {

class ToUtf8 {
 public:
  ToUtf8(Chunks source, std::string name, std::string encoding)
      : source_(std::move(source)), name_(std::move(name)), encoding_(std::move(encoding)) {
    // To iconv, no name is the locale's encoding, and a suffix such as //IGNORE may drop text.
    const bool is_name = !encoding_.empty() && encoding_.find('/') == std::string::npos;
    if (is_name) converter_ = iconv_open("UTF-8", encoding_.c_str());
    if (!is_name || reinterpret_cast<std::intptr_t>(converter_) == -1) {
      fail(Status::bad_input, "unknown encoding {}; give --encoding a name that `iconv -l` lists",
           excerpt(encoding_));
    }
  }
  ToUtf8(ToUtf8&&) = delete;
  ~ToUtf8() { iconv_close(converter_); }

  std::string_view next() {
    for (out_.clear(); out_.empty() && !ended_;) {
      const std::string_view more = source_();
      ended_ = more.empty();
      in_ += more;
      convert();
    }
    return out_;
  }

 private:
  void convert() {
    out_.resize(4 * in_.size() + 16);
    char* from = in_.data();
    char* to = out_.data();
    std::size_t unread = in_.size();
    std::size_t room = out_.size();
    const bool stopped = iconv(converter_, &from, &unread, &to, &room) == std::size_t(-1);
    const int cause = stopped ? errno : 0;
    if (ended_) iconv(converter_, nullptr, nullptr, &to, &room);  // it may hold a letter back
    out_.resize(out_.size() - room);
    in_.erase(0, in_.size() - unread);
    lines_ += std::ranges::count(out_, '\n');
    if (cause == EILSEQ || (stopped && ended_)) {
      fail(Status::bad_input,
           "line {} of {} is cut short or is not {}; save the file again, or check --encoding",
           lines_ + 1, name_, encoding_);
    }
  }

  Chunks source_;
  std::string name_;
  std::string encoding_;
  iconv_t converter_{};
  std::string in_;  ///< not yet converted: the start of a character
  std::string out_;
  u64 lines_ = 0;
  bool ended_ = false;
};

std::optional<std::string> marked_encoding(std::string_view head) {
  using namespace std::string_view_literals;
  for (const auto& [mark, encoding] : {std::pair{kUtf8Mark, "UTF-8"},
                                       {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                       {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                       {"\xFF\xFE"sv, "UTF-16LE"},
                                       {"\xFE\xFF"sv, "UTF-16BE"}}) {
    if (head.starts_with(mark)) return encoding;
  }
  return std::nullopt;
}

/// Latin text in UTF-16 has a line feed, and nearly every other byte is zero.
std::optional<std::string> unmarked_utf16(std::string_view head) {
  head = head.substr(0, 4 * kKiB);
  std::array<u64, 2> zeros{};
  for (u64 i = 0; i < head.size(); ++i) zeros[i % 2] += head[i] == '\0' ? 1 : 0;
  const auto [fewer, more] = std::ranges::minmax(zeros);
  if (fewer > 0 || more < 8 || more * 5 < head.size() * 2 || head.find('\n') == head.npos) {
    return std::nullopt;
  }
  return zeros[0] > 0 ? "UTF-16BE" : "UTF-16LE";
}

bool is_ascii(std::string_view text) {
  return !any_byte(text, [](auto chars) { return chars < 0; });
}

}  // namespace

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  const auto& facet =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  const auto* first = reinterpret_cast<const char8_t*>(text.data());
  return std::cmp_equal(facet.length(state, first, first + text.size(), text.size()), text.size());
}

void read_as_text(Input& input, const std::optional<std::string>& encoding) {
  decompress(input);
  refuse_container(input);
  const std::string_view head = input.head();
  const auto is = [&](const char* name) { return strcasecmp(encoding->c_str(), name) == 0; };
  std::optional<std::string> shown = marked_encoding(head);
  // The name "UTF-16" leaves the byte order open.
  if (!shown && (!encoding || is("UTF-16"))) shown = unmarked_utf16(head);

  if (shown == "UTF-8") {
    if (encoding) note(input.name() + ": read as UTF-8, as its byte order mark says");
  } else if (shown) {
    note(fmt::format("{}: converted from {} to UTF-8", input.name(), *shown));
    input.pass_through<ToUtf8>(*shown);
  } else if (encoding) {
    const std::string_view lines = head.substr(0, head.rfind('\n'));
    if (!is("UTF-8") && !is("UTF8") && !is_ascii(lines) && is_utf8(lines)) {
      warn(fmt::format(
          "{} looks like UTF-8, but is read as {}; if it is UTF-8, leave --encoding out",
          input.name(), *encoding));
    }
    input.pass_through<ToUtf8>(*encoding);
  }
}

}  // namespace octopir
