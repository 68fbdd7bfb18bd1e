// Counts and sizes as people write them, in a deck or on the command line.
#pragma once

#include <optional>
#include <string_view>

#include "base/bytes.hpp"

namespace octopir {

/// "4096", "1e6" or "2.5e3". Nothing if it is not a whole number below 2^64.
std::optional<u64> parse_count(std::string_view text);

/// The same, or with a unit: "1 KiB", "1.5TB". A fraction of a unit is rounded down to whole bytes.
std::optional<u64> parse_size(std::string_view text);

}  // namespace octopir
