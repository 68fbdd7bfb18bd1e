// What a database file holds, apart from HDF5: its arrays, checksums and digest.
// docs/formats/database.md specifies the format.
#pragma once

#include <array>
#include <vector>

#include "store/database.hpp"

namespace octopir {

inline constexpr std::string_view kDatabaseFormat = "octopir-database";
inline constexpr u64 kDatabaseVersion = 1;

/// In the order of Layout.
inline constexpr std::array<std::string_view, 3> kLayoutNames{"fixed", "packed", "keyed"};

/// The directory's spans are shorter than the payload's, as a lookup checks several of them.
inline constexpr u64 kDirectorySpan = 64 * kKiB;

/// Of all names together, whose ends are 32-bit.
inline constexpr u64 kMaxNameBytes = (u64{1} << 32) - 1;

struct Header {
  Shape shape;
  u64 name_bytes = 0;  ///< of all names together; 0 if records have none
  u64 keys = 0;        ///< distinct ones, in the keyed layout
  u64 tables = 0;      ///< hash tables, likewise
};

/// A KeyRule as files hold it: 1 for CSV, plus 2 to ignore case.
constexpr u64 bits_of(KeyRule rule) { return (rule.csv ? 1 : 0) + (rule.ignore_case ? 2 : 0); }

/// Sets the rule from such bits, unless there are unknown ones.
[[nodiscard]] bool set_key_rule(Shape& shape, u64 bits);

/// Whether the numbers agree and are within the limits. If so, no array's size overflows.
bool is_valid(const Header& header);

/// A contiguous array of unsigned integers, with a SHA-256 for each span of its bytes.
struct Array {
  std::string name;
  u64 rows = 0;
  u64 columns = 1;
  u64 element_bytes = 1;
  u64 span_bytes = kDirectorySpan;
  u64 at = 0;            ///< offset in the file
  u64 checksums_at = 0;  ///< likewise

  u64 bytes() const { return rows * columns * element_bytes; }
  u64 spans() const { return ceil_div(bytes(), span_bytes); }
  u64 checksum_bytes() const { return spans() * sizeof(Digest); }
  Range span(u64 i) const { return Range{i, i + 1}.times(span_bytes).overlap({0, bytes()}); }
};

/// Positions in arrays_of(). The fixed layout has only the first, and lines have the first three.
enum ArrayIndex : u8 { kPayload, kOffsets, kLengths, kNameEnds, kNames, kTables = 1 };

/// The arrays that go with a valid header, not yet placed in a file.
std::vector<Array> arrays_of(const Header& header);

/// The size of those arrays and their checksums: a file's size, less HDF5's own records.
u64 stored_bytes(const Header& header);

/// The size of the arrays after the payload.
u64 directory_bytes(const Header& header);

/// What is where in one file.
struct FileMap {
  Header header;
  std::vector<Array> arrays;
  u64 digest_at = 0;
};

/// For each array, the SHA-256 of the checksums that `file` holds.
std::vector<Digest> array_hashes(const File& file, const FileMap& map);

Digest compute_digest(const Header& header, std::span<const Digest> hashes);

/// The last bytes of a packed block.
using BlockChecksum = std::array<u8, 8>;

/// The checksum of block `number`. `content` has been given the bytes before the checksum.
BlockChecksum finish_block(Sha256& content, u64 number);

/// The bytes of a retrieved block before its checksum. A wrong block is Status::bad_reply.
ByteView checked_content(const Shape& shape, u64 number, ByteView block);

/// Whether a record can be there.
bool lies_in_a_block(const Shape& shape, const Location& location);

/// Database::extract, for any database of this shape.
Bytes extract_record(const Shape& shape, const Location& location, ByteView block);

/// Zeroes what lies past the payload's end, if `out` starts at `offset`, and returns the rest.
ByteSpan clip_to_payload(const Shape& shape, u64 offset, ByteSpan out);

}  // namespace octopir
