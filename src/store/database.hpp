// A database as a server has it: the directory, and the payload too.
#pragma once

#include <memory>

#include "base/file.hpp"
#include "layout/layout.hpp"

namespace octopir {

/// Its memory does not grow with the payload or the directory. Threads may read at once. Past the
/// payload's end there are zeros.
class Database : public Directory {
 public:
  /// Copies payload bytes from `offset` on, and checks them. Damage is bad input. Spans that `out`
  /// covers whole are read only once.
  virtual void load(u64 offset, ByteSpan out) const = 0;

  /// The same with no check, for bytes that were loaded before. Refuses a file that has changed.
  virtual void reload(u64 offset, ByteSpan out) const = 0;

  Bytes block(u64 number) const {
    Bytes bytes(shape().block_bytes);
    read(kPayload, number * bytes.size(), bytes);
    return bytes;
  }
};

/// Refuses, as bad input, a file that is missing, truncated, damaged, foreign or too new.
std::unique_ptr<Database> open_database(const fs::path& path);

/// Fixed records cut from Keystream(seed). Nothing is stored. Refuses a shape past the limits.
std::unique_ptr<Database> synthetic_database(u64 records, u64 record_bytes, u64 seed);

/// Zeroes what lies past the payload's end, if `out` starts at `offset`, and returns the rest.
ByteSpan clip_to_payload(const Shape& shape, u64 offset, ByteSpan out);

/// Whether `path` is a regular file that starts with HDF5's signature.
bool is_hdf5(const fs::path& path);

}  // namespace octopir
