// The arrays that make up a database, and the digest that names them, wherever they are kept.
// docs/formats/database.md specifies both.
#pragma once

#include <string>
#include <vector>

#include "base/range.hpp"
#include "base/sha256.hpp"
#include "layout/shape.hpp"

namespace octopir {

inline constexpr std::string_view kDatabaseFormat = "octopir-database";
inline constexpr u64 kDatabaseVersion = 2;  ///< the newest; each layout has its own

inline constexpr u64 kMaxSignatureBytes = 1020;

/// The payload carries a SHA-256 for each run of this many bytes.
inline constexpr u64 kChecksumSpan = kMiB;

/// The directory's spans are shorter than the payload's, as a lookup checks several of them.
inline constexpr u64 kDirectorySpan = 64 * kKiB;

/// Whether the numbers agree and are within the limits. If so, no array's size overflows.
bool is_valid(const Header& header);

/// A contiguous array of unsigned integers, with a SHA-256 for each span of its bytes.
struct Array {
  std::string name;
  u64 rows = 0;
  u64 columns = 1;
  u64 element_bytes = 1;
  u64 span_bytes = kDirectorySpan;
  u64 at = 0;            ///< offset in a file
  u64 checksums_at = 0;  ///< likewise

  u64 bytes() const { return rows * columns * element_bytes; }
  u64 spans() const { return ceil_div(bytes(), span_bytes); }
  u64 checksum_bytes() const { return spans() * sizeof(Digest); }
  Range span(u64 i) const { return Range{i, i + 1}.times(span_bytes).overlap({0, bytes()}); }
};

/// Positions in arrays_of(). The fixed layout has only the first, and lines have the first three.
enum ArrayIndex : u8 {
  kPayload,
  kOffsets,
  kLengths,
  kNameEnds,
  kNames,
  kTables = 1,
  kRanges = 1,
  kRoots = 2,
  kColumns = 3
};

/// The arrays that go with a valid header, not yet placed in a file.
std::vector<Array> arrays_of(const Header& header);

/// The size of those arrays and their checksums: a file's size, less HDF5's own records.
u64 stored_bytes(const Header& header);

/// The size of the arrays after the payload.
u64 directory_bytes(const Header& header);

/// `hashes` has, for each array, the SHA-256 of its checksums. A payload whose blocks prove
/// themselves is covered through the directory, and its hash is not used.
Digest compute_digest(const Header& header, std::span<const Digest> hashes);

}  // namespace octopir
