// Lines as records. The first pass spills their lengths, and later passes need not search again.
#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "pack/encoding.hpp"
#include "pack/remarks.hpp"
#include "pack/source.hpp"
#include "store/database.hpp"

namespace octopir {
namespace {

constexpr u64 kLengthsAtOnce = 64 * kKiB;
constexpr u64 kWindowBytes = 256 * kKiB;

std::string describe_line(u64 line, const Input& input) {
  return fmt::format("line {} of {}", line + 1, input.name());
}

[[noreturn]] void fail_too_long(u64 line, const Input& input) {
  fail(Status::bad_input, "{} is longer than the limit of {}; split it, or use --record-bytes",
       describe_line(line, input), human_bytes(kMaxRecordBytes));
}

ByteSpan as_bytes(std::vector<u32>& lengths) {
  return {reinterpret_cast<u8*>(lengths.data()), lengths.size() * sizeof(u32)};
}

/// What the first pass finds.
struct Survey {
  u64 first_line_at = 0;
  u64 lines = 0;
  u64 line_feeds = 0;
  u64 crlfs = 0;
  bool first_line_has_cr = false;
};

/// Counts lines, and writes each one's length, up to its line feed, to a file.
class Scanner {
 public:
  Scanner(Input& input, File& spill) : input_(input), spill_(spill) {}

  Survey run() {
    Progress progress("reading " + input_.name(), input_.size());
    input_.head();  // so that the first chunk holds any mark whole
    char last = 0;
    std::string_view chunk = input_.next_chunk();
    if (chunk.starts_with(kUtf8Mark)) {
      note(input_.name() + ": dropped the byte order mark at its start");
      survey_.first_line_at = kUtf8Mark.size();
      chunk.remove_prefix(kUtf8Mark.size());
    }
    for (; !chunk.empty(); chunk = input_.next_chunk()) {
      scan(chunk);
      last = chunk.back();
      progress.advance(chunk.size());
    }
    if (last == kDosEndMark) {
      note(input_.name() + ": dropped DOS's end-of-file mark");
      --line_bytes_;
    }
    survey_.line_feeds = survey_.lines;
    if (line_bytes_ > 0) end_line();
    spill_.write(as_bytes(lengths_));
    return survey_;
  }

 private:
  void scan(std::string_view chunk) {
    while (true) {
      const std::string_view part = chunk.substr(0, chunk.find('\n'));
      if (survey_.lines == 0 && part.find('\r') != std::string_view::npos) {
        survey_.first_line_has_cr = true;
      }
      if (!part.empty()) after_cr_ = part.back() == '\r';
      line_bytes_ += part.size();
      if (line_bytes_ > kMaxRecordBytes + 1) fail_too_long(survey_.lines, input_);  // 1 for a CR
      if (part.size() == chunk.size()) return;
      survey_.crlfs += std::exchange(after_cr_, false) ? 1 : 0;
      end_line();
      chunk.remove_prefix(part.size() + 1);
    }
  }

  void end_line() {
    lengths_.push_back(static_cast<u32>(std::exchange(line_bytes_, 0)));
    if (++survey_.lines % kLengthsAtOnce != 0) return;
    spill_.write(as_bytes(lengths_));
    lengths_.clear();
  }

  Input& input_;
  File& spill_;
  Survey survey_;
  std::vector<u32> lengths_;
  u64 line_bytes_ = 0;  ///< so far
  bool after_cr_ = false;
};

/// 2 for CRLF, or 1 for LF. Tells the user of anything but plain line feeds.
u64 terminator_bytes(const Survey& survey, const std::string& name) {
  if (survey.line_feeds == 0 && survey.first_line_has_cr) {
    fail(Status::bad_input,
         "{} has carriage returns (CR) but no line feed; convert it with `tr '\\r' '\\n'`, or "
         "end it with a line feed if it is one record",
         name);
  }
  if (survey.crlfs == 0) return 1;
  if (survey.crlfs < survey.line_feeds) {
    warn(fmt::format("{} mixes line endings ({} CRLF, {} LF), so each CR stays in its record", name,
                     with_commas(survey.crlfs), with_commas(survey.line_feeds - survey.crlfs)));
    return 1;
  }
  note(name + ": lines end in CRLF, which is no part of the records");
  return 2;
}

Survey survey_lines(Input& input, File& lengths, const PackOptions& options,
                    const fs::path& output) {
  read_as_text(input, options.encoding);
  input.keep(output);
  return Scanner(input, lengths).run();
}

class Lines final : public Source {
 public:
  Lines(const PackOptions& options, const fs::path& output, Findings& findings)
      : input_(options.input),
        spill_(open_spill(output)),
        survey_(survey_lines(input_, spill_, options, output)),
        terminator_bytes_(terminator_bytes(survey_, input_.name())) {
    if (survey_.lines == 0) fail_empty(input_.name());
    LineTally tally;
    tally.count(LineTally::packed, survey_.lines);
    findings = {{"lines", tally.text()}};
  }

  std::span<const u32> lengths(u64 first) override {
    lengths_.resize(std::min(kLengthsAtOnce, survey_.lines - first));
    spill_.read_at(first * sizeof(u32), as_bytes(lengths_));
    for (u64 i = 0; i < lengths_.size(); ++i) {
      if (first + i < survey_.line_feeds) lengths_[i] -= terminator_bytes_ - 1;
      if (lengths_[i] > kMaxRecordBytes) fail_too_long(first + i, input_);
    }
    return lengths_;
  }

  ByteView read(const Item& item, u64 offset) override {
    const u64 line_at = survey_.first_line_at + item.bytes_before + item.number * terminator_bytes_;
    const Range wanted{line_at + offset, line_at + item.bytes};
    if (!window_.contains(wanted.begin)) {
      window_ = {wanted.begin, std::min(wanted.begin + kWindowBytes, input_.size())};
      buffer_.resize(window_.size());
      input_.read_at(window_.begin, buffer_);
    }
    return {&buffer_[wanted.begin - window_.begin], wanted.overlap(window_).size()};
  }

  std::span<const Name> names() const override { return {}; }
  std::string describe(u64 item) const override { return describe_line(item, input_); }

 private:
  Input input_;
  File spill_;
  Survey survey_;
  u64 terminator_bytes_;
  std::vector<u32> lengths_;
  Range window_;  ///< the bytes of the input that buffer_ holds
  Bytes buffer_;
};

}  // namespace

std::unique_ptr<Source> open_lines(const PackOptions& options, const fs::path& output,
                                   Findings& findings) {
  return std::make_unique<Lines>(options, output, findings);
}

}  // namespace octopir
