// Writing a database file whose shape is known.
#pragma once

#include <algorithm>
#include <functional>

#include "layout/block.hpp"
#include "store/file_map.hpp"

namespace octopir {

/// A database file in the making. It takes the output's name only on commit().
class DatabaseWriter {
 public:
  /// Refuses at once a file that the disk has no room for.
  DatabaseWriter(const Header& header, const fs::path& output, const std::string& recipe = "");

  const FileMap& map() const { return map_; }
  const File& file() const { return file_; }
  const Array& array(ArrayIndex index) const { return map_.arrays.at(index); }

  /// Writes one whole span and its checksum. Threads may call this at once.
  void write_span(const Array& array, u64 span, ByteView bytes) const;

  /// For others who write spans, and bring their checksums here.
  const fs::path& path() const { return temporary_.path(); }
  void write_checksums(const Array& array, std::span<const Digest> checksums) const;

  // Every span must have been written.
  Digest digest() const;
  void commit();

 private:
  TemporaryFile temporary_;
  FileMap map_;
  File file_;
};

/// Fills one array from start to end.
class ArrayWriter {
 public:
  ArrayWriter(const DatabaseWriter& writer, ArrayIndex index);

  /// The array's last byte sends the buffer out too, so there is nothing to close.
  void append(ByteView bytes) {
    if (bytes.size() >= buffer_.size() - used_) return append_and_flush(bytes);
    std::ranges::copy(bytes, buffer_.data() + used_);
    used_ += bytes.size();
  }

  /// `value` must fit an Element.
  template <class Element>
  void append_as(u64 value) {
    append(bytes_of(value).first(sizeof(Element)));
  }

 private:
  void append_and_flush(ByteView bytes);

  const DatabaseWriter& writer_;
  const Array& array_;
  Bytes buffer_;
  u64 used_ = 0;
  u64 written_ = 0;
};

/// Fills a packed payload from start to end, adding zeros between records and each block's
/// checksum.
class BlockWriter {
 public:
  explicit BlockWriter(const DatabaseWriter& writer);

  /// For some of the blocks, whose bytes go to `emit` in order.
  BlockWriter(Range blocks, u64 block_bytes, std::function<void(ByteView)> emit);

  /// Puts bytes at this offset in the payload, within one block and after all earlier ones.
  void put(u64 offset, ByteView bytes);

  void finish();

 private:
  void open_window(u64 offset);
  void flush();
  void flush_whole_blocks();
  void flush_part_of_block();

  std::function<void(ByteView)> emit_;
  u64 end_;
  u64 block_bytes_;
  Range window_;  ///< what buffer_ stands for: whole blocks, or part of a large block's content
  Bytes buffer_;
  Sha256 large_block_;
};

}  // namespace octopir
