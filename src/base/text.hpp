// Numbers and users' words, as text for people.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace octopir {

std::string hex(ByteView bytes);
std::string with_commas(u64 count);                     ///< "32,768"
std::string counted(u64 count, std::string_view noun);  ///< "1 rank", "4,096 records"
std::string human_bytes(u64 bytes);                     ///< "127 B", "1.50 MiB"
std::string human_seconds(double seconds);              ///< "12.3 ms"
std::string human_rate(double bytes_per_second);        ///< "41.2 GB/s"

/// "a, b or c", with `last` as "or".
std::string listed(std::span<const std::string> words, std::string_view last);

/// `text` with escapes for what could steer a terminal or disguise what it shows: control and
/// format characters, and bytes that are not UTF-8.
std::string printable(std::string_view text);

/// JSON text with the same characters as \u escapes, which leaves its meaning alone.
std::string printable_json(std::string_view json);

/// The candidate that `word` most likely misspells, or nothing if none is close.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// Rows of cells as printable, left-aligned columns, each line starting with `indent`.
std::string columns(const std::vector<std::vector<std::string>>& rows,
                    std::string_view indent = "");

}  // namespace octopir
