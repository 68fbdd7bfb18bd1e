// Messages from files and pipes.
#pragma once

#include "base/file.hpp"
#include "protocol/envelope.hpp"

namespace octopir {

/// Reads the next message of a file, and refuses a longer one than `most_bytes` before it
/// allocates.
Bytes read_message(File& file, Kind kind, u64 most_bytes);

/// The same, from a file that holds nothing else.
Bytes read_only_message(const fs::path& path, Kind kind, u64 most_bytes);

/// Whether `path` is a regular file that starts as a PUBLIC file does.
bool is_public_file(const fs::path& path);

}  // namespace octopir
