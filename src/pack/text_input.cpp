#include "pack/text_input.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace octopir {
namespace {

/// As on the old Macintosh. A value may still have an LF, but then the first line ends before it.
bool lines_end_in_cr(std::string_view head) {
  const u64 first = head.find_first_of("\r\n");
  return first != head.npos && first + 1 < head.size() && head[first] == '\r' &&
         head.find("\r\n") == head.npos &&
         std::ranges::count(head, '\r') > std::ranges::count(head, '\n');
}

}  // namespace

TextInput::TextInput(const PackOptions& options, bool every_cr_ends_a_line)
    : input_(options.input), cr_ends_(every_cr_ends_a_line) {
  read_as_text(input_, options.encoding);
  if (!cr_ends_ && lines_end_in_cr(input_.head())) {
    cr_ends_ = true;
    lf_ends_ = false;
  }
  progress_.emplace("reading " + name(), input_.is_stream() ? 0 : input_.size());
  read_more();
  if (rest_.starts_with(kUtf8Mark)) rest_.remove_prefix(kUtf8Mark.size());
}

void TextInput::read_more() {
  const std::string_view more = input_.next_chunk();
  progress_->advance(more.size());
  ended_ = more.empty();
  buffer_.erase(0, buffer_.size() - rest_.size()).append(more);
  if (ended_ && buffer_.ends_with(kDosEndMark)) buffer_.pop_back();
  rest_ = buffer_;
}

std::optional<Line> TextInput::cut(std::string_view& text, u64 number, u64 searched) const {
  // memchr is fastest, but may not look far past the line for an ending that the file lacks.
  constexpr u64 kStride = 256;
  u64 end = text.npos;
  for (u64 at = searched; end == text.npos && at < text.size(); at += kStride) {
    const std::string_view part = text.substr(at, kStride);
    u64 found = lf_ends_ ? part.find('\n') : part.npos;
    if (cr_ends_) found = std::min(found, part.substr(0, found).find('\r'));
    if (found != part.npos) end = at + found;
  }
  // An LF may yet follow a CR that is the buffer's last byte.
  if (text.empty() || (!ended_ && (end == text.npos || end + 1 == text.size())))
    return std::nullopt;

  end = std::min<u64>(end, text.size());
  if (!cr_ends_ && end > 0 && text[end - 1] == '\r') --end;
  const std::string_view ending = text.substr(end, text.substr(end).starts_with("\r\n") ? 2 : 1);
  const Line line{text.substr(0, end), ending, number};
  text.remove_prefix(end + ending.size());
  return line;
}

std::optional<Line> TextInput::next() {
  for (u64 searched = 0;; read_more()) {
    if (const std::optional<Line> line = cut(rest_, lines_ + 1, searched)) {
      ++lines_;
      return line;
    }
    if (ended_) return std::nullopt;
    if (rest_.size() > kMaxRecordBytes + 2) {
      fail(Status::bad_input, "line {} of {} is longer than the limit of {}; split it", lines_ + 1,
           name(), human_bytes(kMaxRecordBytes));
    }
    searched = rest_.empty() ? 0 : rest_.size() - 1;
  }
}

std::vector<Line> TextInput::ahead() {
  constexpr u64 kMostLines = 20'000;
  while (!ended_ && rest_.size() < kChunkBytes) read_more();
  std::vector<Line> lines;
  std::string_view text = rest_;
  while (lines.size() < kMostLines && rest_.size() - text.size() < kChunkBytes) {
    const std::optional<Line> line = cut(text, lines_ + lines.size() + 1);
    if (!line) break;
    lines.push_back(*line);
  }
  // The start of a very long line is better than nothing.
  if (lines.empty() && !text.empty()) lines.push_back({text, {}, lines_ + 1});
  return lines;
}

}  // namespace octopir
