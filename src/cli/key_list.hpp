// --keys-from: from a user's list to targets, and from their results to lines of JSON.
#pragma once

#include "cli/output.hpp"
#include "client/results.hpp"

namespace octopir::cli {

/// One key from each line that is not empty. "-" is standard input. No message shows a key.
std::vector<Target> read_key_list(const fs::path& path, const std::optional<std::string>& encoding);

/// In a database that has no keys, a list's numerals are indices.
void read_numerals_as_indices(std::span<Target> targets, const Header& header);

/// For one key. Among hexadecimal keys, the count of a `HEX:count` line passes for more digits.
void warn_of_count_in_key(const Shape& shape, const Target& target, const Fetched& fetched);

/// A line for each target, or none if a reply was wrong. A record that is too long has a line too,
/// and is refused once all are written.
void write_key_list(const Output& output, const Directory& directory,
                    std::span<const Target> targets, std::span<const Fetched> fetched);

}  // namespace octopir::cli
