// What is where in one database file.
#pragma once

#include "base/file.hpp"
#include "layout/format.hpp"

namespace octopir {

inline constexpr u64 kSignatureRoom = sizeof(u32) + kMaxSignatureBytes;

struct FileMap {
  Header header;
  std::vector<Array> arrays;
  u64 digest_at = 0;

  // In a paged file alone, and outside the digest.
  u64 signature_at = 0;
  std::string recipe{};  ///< how its input was read, for updates
};

/// For each array, the SHA-256 of the checksums that `file` holds.
std::vector<Digest> array_hashes(const File& file, const FileMap& map);

}  // namespace octopir
