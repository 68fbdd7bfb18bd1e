#include "layout/format.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace octopir {
namespace {

Digest hash_of_checksums(const File& file, const Array& array) {
  Sha256 hash;
  Bytes buffer;
  for (u64 done = 0; done < array.checksum_bytes(); done += buffer.size()) {
    buffer.resize(std::min(kMiB, array.checksum_bytes() - done));
    file.read_at(array.checksums_at + done, buffer);
    hash.add(buffer);
  }
  return hash.finish();
}

}  // namespace

bool set_key_rule(Shape& shape, u64 bits) {
  shape.key_rule = {.csv = (bits & 1) != 0, .ignore_case = (bits & 2) != 0};
  return bits_of(shape.key_rule) == bits;
}

bool is_valid(const Header& header) {
  const Shape& shape = header.shape;
  if (shape.blocks == 0 || shape.records == 0 || shape.records > kMaxRecords ||
      shape.record_bytes > kMaxRecordBytes || shape.block_bytes == 0 ||
      shape.block_bytes > kMaxPayloadBytes / shape.blocks) {
    return false;
  }
  const bool has_checksum = shape.block_bytes >= shape.record_bytes + sizeof(BlockChecksum);
  if (shape.layout == Layout::keyed) {
    return has_checksum && header.name_bytes == 0 && header.keys <= shape.records &&
           header.tables > 0 && header.tables <= std::min(header.keys, shape.blocks);
  }
  if (header.keys != 0 || header.tables != 0 || bits_of(shape.key_rule) != 0) return false;
  if (shape.layout == Layout::fixed) {
    return shape.blocks == shape.records && shape.block_bytes == shape.record_bytes &&
           header.name_bytes == 0;
  }
  return has_checksum && shape.blocks <= shape.records && header.name_bytes <= kMaxNameBytes;
}

std::vector<Array> arrays_of(const Header& header) {
  const Shape& shape = header.shape;
  std::vector<Array> arrays{{.name = "payload",
                             .rows = shape.blocks,
                             .columns = shape.block_bytes,
                             .span_bytes = kChecksumSpan}};
  if (shape.layout == Layout::packed) {
    arrays.push_back({.name = "offsets", .rows = shape.records, .element_bytes = sizeof(u64)});
    arrays.push_back({.name = "lengths", .rows = shape.records, .element_bytes = sizeof(u32)});
  }
  if (shape.layout == Layout::keyed) {
    arrays.push_back(
        {.name = "tables", .rows = header.tables, .columns = 2, .element_bytes = sizeof(u64)});
  }
  if (header.name_bytes > 0) {
    arrays.push_back({.name = "name_ends", .rows = shape.records, .element_bytes = sizeof(u32)});
    arrays.push_back({.name = "names", .rows = header.name_bytes});
  }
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

std::vector<Digest> array_hashes(const File& file, const FileMap& map) {
  std::vector<Digest> hashes;
  hashes.reserve(map.arrays.size());
  for (const Array& array : map.arrays) hashes.push_back(hash_of_checksums(file, array));
  return hashes;
}

// One line for each array lets a client check the directory against the digest without the
// payload's checksums, and lets another layout bring arrays of its own.
Digest compute_digest(const Header& header, std::span<const Digest> hashes) {
  const Shape& shape = header.shape;
  std::string text =
      fmt::format("{} {}\nlayout {}\nrecords {}\nrecord_bytes {}\nblocks {}\nblock_bytes {}\n",
                  kDatabaseFormat, kDatabaseVersion, name_of(shape.layout), shape.records,
                  shape.record_bytes, shape.blocks, shape.block_bytes);
  if (shape.layout == Layout::keyed) {
    text += fmt::format("keys {}\nkey_rule {}\n", header.keys, bits_of(shape.key_rule));
  }
  for (u64 i = 0; const Array& array : arrays_of(header)) {
    text += fmt::format("{} {} {}\n", array.name, array.bytes(), hex(hashes[i++]));
  }
  return sha256(bytes_of(text));
}

// Not a CRC: a wrong reply is often the XOR of several good blocks, which a linear code can pass.
BlockChecksum finish_block(Sha256& content, u64 number) {
  const Digest digest = content.add(bytes_of(number)).finish();
  BlockChecksum checksum{};
  std::copy_n(digest.begin(), checksum.size(), checksum.begin());
  return checksum;
}

ByteView checked_content(const Shape& shape, u64 number, ByteView block) {
  if (block.size() != shape.block_bytes) {
    fail(Status::bad_reply, "the retrieved block has {}, not {}", counted(block.size(), "byte"),
         with_commas(shape.block_bytes));
  }
  if (shape.layout == Layout::fixed) return block;
  const ByteView content = block.first(block.size() - sizeof(BlockChecksum));
  if (!std::ranges::equal(finish_block(Sha256().add(content), number),
                          block.last(sizeof(BlockChecksum)))) {
    fail(Status::bad_reply,
         "the retrieved block fails its checksum: a reply was damaged, or a server lied");
  }
  return content;
}

bool lies_in_a_block(const Shape& shape, const Location& location) {
  const u64 room = shape.block_bytes - (shape.layout == Layout::fixed ? 0 : sizeof(BlockChecksum));
  return location.block < shape.blocks && location.bytes <= shape.record_bytes &&
         location.offset <= room - location.bytes;
}

Bytes extract_record(const Shape& shape, const Location& location, ByteView block) {
  return copy_of(
      checked_content(shape, location.block, block).subspan(location.offset, location.bytes));
}

ByteSpan clip_to_payload(const Shape& shape, u64 offset, ByteSpan out) {
  const u64 left = shape.payload_bytes() - std::min(offset, shape.payload_bytes());
  const u64 inside = std::min<u64>(out.size(), left);
  std::ranges::fill(out.subspan(inside), 0);
  return out.first(inside);
}

}  // namespace octopir
