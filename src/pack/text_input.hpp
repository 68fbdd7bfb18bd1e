// A user's text file, read once, as UTF-8.
#pragma once

#include <functional>

#include "pack/input.hpp"

namespace octopir {

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

/// "UTF-16" or "UTF-32" if a file that starts with `head` is such text, and otherwise nothing.
std::string_view wide_encoding(std::string_view head);

[[noreturn]] void refuse_wide_text(std::string_view encoding, const std::string& name);

/// Compressed data has line feeds by chance, and would be packed as nonsense.
void warn_if_compressed(std::string_view head, const std::string& name);

bool is_utf8(std::string_view text);

/// Converts UTF-16, and drops a byte order mark.
class TextInput {
 public:
  explicit TextInput(const fs::path& path);

  const std::string& name() const { return input_.name(); }

  /// The start of the text, until each_line() is called.
  std::string_view head() const { return chunk_; }

  /// LF, or CR if that is what ends the lines of the head.
  char terminator() const { return terminator_; }

  /// Calls `visit(line, number)` for each line, with its terminator. Numbers start at 1.
  void each_line(const std::function<void(std::string_view, u64)>& visit);

 private:
  void decode(ByteView bytes);

  Input input_;
  std::optional<std::endian> utf16_;
  std::u16string units_;  ///< not yet converted: the first half of a pair
  std::string chunk_;
  u64 lines_ = 0;
  char terminator_ = '\n';
};

}  // namespace octopir
