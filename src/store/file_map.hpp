// What is where in one database file.
#pragma once

#include "base/file.hpp"
#include "layout/format.hpp"

namespace octopir {

struct FileMap {
  Header header;
  std::vector<Array> arrays;
  u64 digest_at = 0;
};

/// For each array, the SHA-256 of the checksums that `file` holds.
std::vector<Digest> array_hashes(const File& file, const FileMap& map);

}  // namespace octopir
