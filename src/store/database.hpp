// A database: a flat payload of equal blocks, and a layout that says where each record is.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/file.hpp"
#include "base/range.hpp"
#include "base/sha256.hpp"

namespace octopir {

inline constexpr u64 kMaxRecords = u64{1} << 48;
inline constexpr u64 kMaxRecordBytes = kGiB;
inline constexpr u64 kMaxPayloadBytes = u64{1} << 56;

/// The payload carries a SHA-256 for each run of this many bytes.
inline constexpr u64 kChecksumSpan = kMiB;

enum class Layout {
  fixed,   ///< a block is a record
  packed,  ///< records of any size share blocks, which carry a checksum
  keyed,   ///< the same, and the rows of a key are in one of two blocks that its hash picks
};

std::string_view name_of(Layout layout);

/// How the keyed layout compares keys.
struct KeyRule {
  bool csv = false;  ///< rows are CSV, in which a key's quotes are doubled
  bool ignore_case = false;
};

/// The blocks that may hold a key. A client always fetches both.
using Candidates = std::array<u64, 2>;

struct Shape {
  Layout layout = Layout::fixed;
  u64 records = 0;
  u64 record_bytes = 0;  ///< of the longest; in the keyed layout, of all rows of one key
  u64 blocks = 0;
  u64 block_bytes = 0;
  KeyRule key_rule{};

  u64 payload_bytes() const { return blocks * block_bytes; }
  u64 blocks_per_lookup() const { return layout == Layout::keyed ? Candidates().size() : 1; }
};

/// The fixed layout of these records. A shape past the limits is bad input.
Shape fixed_shape(u64 records, u64 record_bytes);

/// Where a record is.
struct Location {
  u64 block = 0;
  u64 offset = 0;  ///< within the block
  u64 bytes = 0;
};

/// The client's side of a database: what is public, and says where each record is.
class Directory {
 public:
  virtual ~Directory() = default;

  virtual const Shape& shape() const = 0;

  /// Names the database: two with one digest hold the same bytes in the same layout.
  virtual Digest digest() const = 0;

  /// `index` is below shape().records. Not for the keyed layout.
  virtual Location locate(u64 index) const = 0;

  /// Whether records have keys: the names of packed files, or the keyed layout's.
  virtual bool has_keys() const = 0;

  /// The index of the file with this name, if there is one. The keyed layout lists no keys.
  virtual std::optional<u64> find(std::string_view key) const = 0;

  /// For the keyed layout alone.
  virtual Candidates candidates(std::string_view key) const;

  /// Cuts a record out of its block. A block that fails its checksum is Status::bad_reply.
  virtual Bytes extract(const Location& location, ByteView block) const;
};

/// Its memory does not grow with the payload or the directory. Threads may read at once. Past the
/// payload's end there are zeros.
class Database : public Directory {
 public:
  /// Copies payload bytes from `offset` on, and checks them. Damage is bad input. Spans that `out`
  /// covers whole are read only once.
  virtual void load(u64 offset, ByteSpan out) const = 0;

  /// The same with no check, for bytes that were loaded before. Refuses a file that has changed.
  virtual void reload(u64 offset, ByteSpan out) const = 0;
};

/// Refuses, as bad input, a file that is missing, truncated, damaged, foreign or too new.
std::unique_ptr<Database> open_database(const fs::path& path);

/// Fixed records cut from Keystream(seed). Nothing is stored. Refuses a shape past the limits.
std::unique_ptr<Database> synthetic_database(u64 records, u64 record_bytes, u64 seed);

/// Whether `path` is a regular file that starts with HDF5's signature.
bool is_hdf5(const fs::path& path);

}  // namespace octopir
