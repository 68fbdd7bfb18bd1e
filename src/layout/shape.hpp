// The numbers that describe a database: a flat payload of equal blocks, in which records lie.
#pragma once

#include "base/bytes.hpp"

namespace octopir {

inline constexpr u64 kMaxRecords = u64{1} << 48;
inline constexpr u64 kMaxRecordBytes = kGiB;
inline constexpr u64 kMaxPayloadBytes = u64{1} << 56;

/// Of all names together, whose ends are 32-bit.
inline constexpr u64 kMaxNameBytes = (u64{1} << 32) - 1;

/// The number by which a published directory names its Layout.
enum class LayoutKind { fixed, packed, keyed, paged };

/// How the keyed and the paged layout compare keys. Only the latter has the last two.
struct KeyRule {
  bool csv = false;  ///< rows are CSV, in which a key's quotes are doubled
  bool ignore_case = false;
  bool hex = false;      ///< keys are hexadecimal digits
  bool indices = false;  ///< a record's key is its index
};

struct Shape {
  LayoutKind layout = LayoutKind::fixed;
  u64 records = 0;
  u64 record_bytes = 0;  ///< of the longest; where rows have keys, of all rows of one key
  u64 blocks = 0;
  u64 block_bytes = 0;
  KeyRule key_rule{};
  u64 part_bytes = 0;  ///< longer records are cut into parts of this size; 0 if none ever is

  u64 payload_bytes() const { return blocks * block_bytes; }
};

/// A shape, and the sizes of the directory that goes with it.
struct Header {
  Shape shape;
  u64 name_bytes = 0;  ///< of all names together; 0 if records have none
  u64 keys = 0;        ///< distinct ones, in the keyed and the paged layout
  u64 tables = 0;      ///< the former's hash tables, or the latter's ranges

  // In the paged layout alone.
  u64 version = 0;       ///< from 1; each update raises it
  u64 column_bytes = 0;  ///< of the columns' names, as they are stored

  /// Whether records are found by keys or by the names of files.
  bool has_keys() const {
    if (shape.layout == LayoutKind::paged) return !shape.key_rule.indices;
    return name_bytes > 0 || keys > 0;
  }
};

/// A KeyRule as files hold it.
constexpr u64 bits_of(KeyRule rule) {
  return (rule.csv ? 1 : 0) + (rule.ignore_case ? 2 : 0) + (rule.hex ? 4 : 0) +
         (rule.indices ? 8 : 0);
}

/// Sets the rule from such bits, unless there are unknown ones.
[[nodiscard]] constexpr bool set_key_rule(Shape& shape, u64 bits) {
  shape.key_rule = {.csv = (bits & 1) != 0,
                    .ignore_case = (bits & 2) != 0,
                    .hex = (bits & 4) != 0,
                    .indices = (bits & 8) != 0};
  return bits_of(shape.key_rule) == bits;
}

/// The fixed layout of these records. A shape past the limits is bad input.
Shape fixed_shape(u64 records, u64 record_bytes);

}  // namespace octopir
