// From a file's bytes to text.
#pragma once

#include "pack/input.hpp"

namespace octopir {

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
inline constexpr char kDosEndMark = '\x1A';

bool is_utf8(std::string_view text);

/// Decompresses the input, refuses any other container, and converts to UTF-8 from the encoding
/// that a byte order mark names, or else from `encoding`. The mark stays, as kUtf8Mark.
void read_as_text(Input& input, const std::optional<std::string>& encoding);

}  // namespace octopir
