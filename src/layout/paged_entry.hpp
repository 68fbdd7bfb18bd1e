// The entries that fill a page, each a key with its record or a part of that.
// docs/formats/database.md specifies them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "layout/shape.hpp"

namespace octopir::paged {

struct Entry {
  std::string_view key;      ///< in its form
  std::string_view content;  ///< the record, or this part of it
  u64 part = 0;
  u64 record_bytes = content.size();

  bool is_whole() const { return content.size() == record_bytes; }
};

using VisitEntry = std::function<void(const Entry&)>;

inline constexpr u64 kMaxSplitKeyBytes = 4 * kKiB;

/// Visits the parts of a whole entry, or the entry itself if it needs no splitting.
void each_part(const Entry& entry, u64 part_bytes, const VisitEntry& visit);

/// The bytes depend on the arguments alone. A key that the content spells is stored only once.
void append_entry(Bytes& to, KeyRule rule, const Entry& entry);

/// An entry where it lies.
class StoredEntry {
 public:
  /// Takes the next one off the front of a page, if there is one. Survives any bytes: a malformed
  /// entry is Status::bad_reply.
  static std::optional<StoredEntry> take(ByteView& page);

  ByteView bytes() const { return bytes_; }
  u64 part() const { return part_; }
  u64 content_bytes() const;
  u64 record_bytes() const { return record_bytes_; }

  /// The key's form, which may lie in `scratch`.
  std::string_view key(std::string& scratch) const;

  void append_content(std::string& to) const;

 private:
  void read_short(u8 tag, ByteView& rest);
  void read_general(u8 tag, ByteView& rest);

  ByteView bytes_;
  u8 flags_ = 0;  ///< as in the tag of a general entry
  bool is_short_ = false;
  u64 key_size_ = 0;
  u64 rest_size_ = 0;  ///< of the content without the key's spelling
  u64 key_at_ = 0;     ///< where that was cut out
  u64 part_ = 0;
  u64 record_bytes_ = 0;
  ByteView key_;
  ByteView rest_;
};

}  // namespace octopir::paged
