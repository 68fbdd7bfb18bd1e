// A user's text file, read once, line by line.
#pragma once

#include "base/log.hpp"
#include "pack/encoding.hpp"
#include "pack/pack.hpp"

namespace octopir {

struct Line {
  std::string_view text;
  std::string_view ending;  ///< LF, CRLF or CR; none on a last line that lacks one
  u64 number = 0;           ///< from 1
};

/// Gives UTF-8, without a byte order mark at its start or DOS's mark at its end. A Line lasts until
/// the next call.
class TextInput {
 public:
  /// In CSV every CR ends a line. Elsewhere one does only if the file's lines end so.
  TextInput(const PackOptions& options, bool every_cr_ends_a_line);

  const std::string& name() const { return input_.name(); }

  std::optional<Line> next();

  /// The next lines, as far as kChunkBytes, without using them up.
  std::vector<Line> ahead();

 private:
  void read_more();

  /// Takes a line off the front of `text`, which is the rest of the buffer, if it is all there.
  std::optional<Line> cut(std::string_view& text, u64 number, u64 searched = 0) const;

  Input input_;
  std::optional<Progress> progress_;
  std::string buffer_;
  std::string_view rest_;  ///< the part of buffer_ that has not been given out
  u64 lines_ = 0;
  bool ended_ = false;
  bool lf_ends_ = true;
  bool cr_ends_;
};

}  // namespace octopir
