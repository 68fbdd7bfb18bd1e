#include "layout/format.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "layout/layout.hpp"

namespace octopir {

bool is_valid(const Header& header) {
  const Shape& shape = header.shape;
  const bool may_be_empty = header.version > 0 && header.has_keys();
  return shape.blocks > 0 && (shape.records > 0 || may_be_empty) && shape.records <= kMaxRecords &&
         shape.record_bytes <= kMaxRecordBytes && shape.block_bytes > 0 &&
         shape.block_bytes <= kMaxPayloadBytes / shape.blocks && layout_of(shape).admits(header);
}

std::vector<Array> arrays_of(const Header& header) {
  const Shape& shape = header.shape;
  const Layout& layout = layout_of(shape);
  std::vector<Array> arrays = layout.directory_arrays(header);
  arrays.insert(arrays.begin(),
                {.name = "payload",
                 .rows = shape.blocks,
                 .columns = shape.block_bytes,
                 .span_bytes = layout.proves_blocks() ? shape.block_bytes : kChecksumSpan});
  return arrays;
}

u64 stored_bytes(const Header& header) {
  u64 bytes = 0;
  for (const Array& array : arrays_of(header)) bytes += array.bytes() + array.checksum_bytes();
  return bytes;
}

u64 directory_bytes(const Header& header) {
  u64 bytes = 0;
  for (const Array& array : arrays_of(header)) bytes += array.bytes();
  return bytes - header.shape.payload_bytes();
}

// One line for each array lets a client check the directory against the digest without the
// payload's checksums, and lets another layout bring arrays of its own.
Digest compute_digest(const Header& header, std::span<const Digest> hashes) {
  const Shape& shape = header.shape;
  const Layout& layout = layout_of(shape);
  std::string text =
      fmt::format("{} {}\nlayout {}\nrecords {}\nrecord_bytes {}\nblocks {}\nblock_bytes {}\n{}",
                  kDatabaseFormat, layout.format_version(), layout.name(), shape.records,
                  shape.record_bytes, shape.blocks, shape.block_bytes, layout.digest_lines(header));
  const std::vector<Array> arrays = arrays_of(header);
  for (u64 i = layout.proves_blocks() ? 1 : 0; i < arrays.size(); ++i) {
    text += fmt::format("{} {} {}\n", arrays[i].name, arrays[i].bytes(), hex(hashes[i]));
  }
  return sha256(bytes_of(text));
}

}  // namespace octopir
