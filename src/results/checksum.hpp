// The checksum that ends a results file. It follows the HDF5 data, because HDF5 cuts off whatever
// is there when it writes to a file: one that a user has edited has none, and not a wrong one.
#pragma once

#include <optional>

#include "base/file.hpp"
#include "base/sha256.hpp"

namespace octopir {

/// Appends it, and returns it.
Digest add_checksum(Bytes& image);

/// The one that ends the file, unchecked. It tells one save from another.
std::optional<Digest> checksum_in(const File& file);

/// The HDF5 data of a file that has a checksum. One that fails it is bad input.
Bytes checked_image(const File& file);

}  // namespace octopir
