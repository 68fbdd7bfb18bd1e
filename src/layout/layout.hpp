// What a layout implements: the way from a key or an index to blocks, and from blocks to a record.
//
//   Layout::address_of -> a scheme retrieves the blocks -> Layout::verify -> Layout::extract
#pragma once

#include <functional>
#include <optional>

#include "layout/directory.hpp"

namespace octopir {

/// What a client is after: a key, or else an index.
struct Target {
  std::optional<u64> index;  ///< beside a key, that of the file which has this name
  std::optional<std::string> key;
  bool confidential = false;  ///< no message may show it

  /// Where records are split: the longest that the client will take, by default one part. Servers
  /// see how many parts that makes, so it must be chosen without regard to the target.
  std::optional<u64> max_bytes{};

  u64 line = 0;  ///< of the list that it is from, counted from 1

  /// "record 17" or "key 'Europe/Paris'", or if it is confidential, "the record" or "the key". One
  /// from a list is "the key on line 3".
  std::string name() const;
};

/// Where in a block a record is.
struct Location {
  u64 block = 0;
  u64 offset = 0;
  u64 bytes = 0;
};

/// Where a lookup goes. It tells what was asked for, so it never leaves the client.
struct Address {
  Target target;
  Location location;        ///< if the directory gives one
  std::vector<u64> blocks;  ///< blocks_for() of them, whatever the key or index
};

/// The record exists, and is longer than Target::max_bytes allows.
class RecordTooLong : public Error {
 public:
  RecordTooLong(const Target& target, u64 record_bytes, u64 allowed_bytes);
  u64 bytes;
};

using NamedNumbers = std::vector<std::pair<const char*, u64>>;
using ReadNumber = std::function<u64(const char* name)>;
using ReadBlock = std::function<Bytes(u64 number)>;

class Layout {
 public:
  virtual ~Layout() = default;

  virtual std::string_view name() const = 0;

  // What a database holds.

  /// Of the file, the digest and the published head.
  virtual u64 format_version() const { return 1; }

  /// Whether the numbers agree with each other. The shape is within the limits.
  virtual bool admits(const Header& header) const = 0;

  /// The arrays after the payload.
  virtual std::vector<Array> directory_arrays(const Header& header) const = 0;

  /// The numbers of a header that this layout alone stores, and what the digest covers of them.
  virtual NamedNumbers own_numbers(const Header& /*header*/) const { return {}; }
  virtual std::string digest_lines(const Header& /*header*/) const { return {}; }

  /// Reads them back. Returns false if one is impossible.
  virtual bool read_own_numbers(const ReadNumber& /*read*/, Header& /*header*/) const {
    return true;
  }

  // A lookup.

  /// For each part, where records are split.
  virtual u64 blocks_per_lookup() const = 0;
  virtual bool has_indices(const Header& header) const = 0;

  /// Reads every entry. No later call can then fail for one record and not for another.
  virtual void validate(const Directory& directory) const = 0;

  /// For a target to which there is no objection, whether or not its record exists.
  virtual Address address_of(const Directory& directory, const Target& target) const = 0;

  /// Whether a record can be there.
  virtual bool holds(const Shape& shape, const Location& location) const = 0;

  /// Whether verify() tells every forged block from a true one.
  virtual bool proves_blocks() const { return false; }

  /// If so, checks a run of whole blocks as they are served, from number `first` on, against the
  /// digest. Whatever lies past the payload's end must be zeros. A wrong byte is Status::bad_reply.
  virtual void verify(const Directory& /*directory*/, u64 /*first*/, ByteView /*run*/) const {}

  /// The record, if there is one, from the address's blocks, which have the shape's size and have
  /// passed verify(). It checks any checksums of all of them, whatever the target, and a wrong one
  /// is Status::bad_reply. It may throw RecordTooLong.
  virtual std::optional<Bytes> extract(const Shape& shape, const Address& address,
                                       std::span<const Bytes> blocks) const = 0;

  /// Some records that exist, at random, for one who can read the payload.
  virtual std::vector<Target> draw(const Shape& shape, u64 count, const ReadBlock& read) const;

  // For people.

  /// Whether a block is one record, and nothing else.
  virtual bool blocks_are_records() const { return false; }

  virtual std::string looked_up_by(const Header& header) const = 0;
  virtual std::string describe_records(const Header& header) const = 0;
};

/// In the order of LayoutKind.
std::span<const Layout* const> layouts();

inline const Layout& layout_of(const Shape& shape) {
  return *layouts()[static_cast<u64>(shape.layout)];
}

/// How many blocks each lookup fetches, with this Target::max_bytes.
u64 blocks_for(const Shape& shape, std::optional<u64> max_bytes);

/// Why no database with this header can have the target, if none can. An absent key is no reason.
std::optional<std::string> objection_to(const Target& target, const Header& header);

}  // namespace octopir
