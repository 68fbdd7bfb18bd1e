// The HDF5 side of a database file: attributes, and where each array lies. The arrays themselves
// are read and written without HDF5, which allows one thread at a time.
#pragma once

#include <optional>

#include "store/file_map.hpp"

namespace octopir {

/// The payload starts at a multiple of this in the file.
inline constexpr u64 kPayloadAlignment = 4 * kKiB;

/// More than HDF5's own records and padding take: a page or two for each of a dozen objects.
inline constexpr u64 kContainerBytes = 256 * kKiB;

inline constexpr u64 kMaxRecipeBytes = 256 * kKiB;

/// Makes `path` an HDF5 file of its final size, with every array placed but not yet written.
/// Messages call it `shown_as`.
FileMap create_container(const fs::path& path, const std::string& shown_as, const Header& header,
                         const std::string& recipe);

/// The map of a database file: a valid header, and arrays that lie inside the file. Anything else
/// is bad input.
FileMap read_container(const File& file);

/// The attribute `format` of an HDF5 file: empty if it has none, and nothing if it cannot be read.
std::optional<std::string> format_of(const fs::path& path);

/// Fails as bad input: `file` is a damaged database.
[[noreturn]] void fail_damaged(const File& file, std::string_view cause);

}  // namespace octopir
