#include "layout/published.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "layout/layout.hpp"

namespace octopir {
namespace {

constexpr std::array<char, 8> kMagic{'o', 'c', 't', 'o', 'p', 'i', 'r', 'D'};

struct FlatHead {
  std::array<char, 8> magic = kMagic;
  u64 format_version = 0;
  u64 layout = 0;
  u64 records = 0;
  u64 record_bytes = 0;
  u64 blocks = 0;
  u64 block_bytes = 0;
  u64 name_bytes = 0;
  u64 keys = 0;
  u64 tables = 0;
  u64 key_rule = 0;
  std::array<Digest, kNames + 1> hashes{};  ///< zeros after the last array's

  // Version 1 lacks these. In both versions the digest follows.
  u64 version = 0;
  u64 part_bytes = 0;
  u64 column_bytes = 0;

  u64 bytes() const {
    return (format_version < 2 ? kDirectoryHeadBytes : kMaxHeadBytes) - sizeof(Digest);
  }
};
static_assert(sizeof(FlatHead) + sizeof(Digest) == kMaxHeadBytes);

Bytes flatten(const DirectoryHead& head) {
  const Shape& shape = head.shape();
  FlatHead flat{.format_version = layout_of(shape).format_version(),
                .layout = static_cast<u64>(shape.layout),
                .records = shape.records,
                .record_bytes = shape.record_bytes,
                .blocks = shape.blocks,
                .block_bytes = shape.block_bytes,
                .name_bytes = head.header.name_bytes,
                .keys = head.header.keys,
                .tables = head.header.tables,
                .key_rule = bits_of(shape.key_rule),
                .version = head.header.version,
                .part_bytes = shape.part_bytes,
                .column_bytes = head.header.column_bytes};
  std::ranges::copy(head.hashes, flat.hashes.begin());
  if (layout_of(shape).proves_blocks()) flat.hashes[kPayload] = {};
  Bytes bytes = copy_of({reinterpret_cast<const u8*>(&flat), static_cast<size_t>(flat.bytes())});
  append(bytes, head.digest);
  return bytes;
}

[[noreturn]] void refuse(const std::string& shown_as, std::string_view cause) {
  fail(Status::bad_input, "{}: the directory {}; publish or fetch it again", shown_as, cause);
}

Digest hash_of_spans(const Array& array, ByteView bytes) {
  Sha256 checksums;
  for (u64 i = 0; i < array.spans(); ++i) {
    checksums.add(sha256(bytes.subspan(array.span(i).begin, array.span(i).size())));
  }
  return checksums.finish();
}

}  // namespace

Bytes publish_head(const Directory& directory) {
  const std::vector<Digest> hashes = directory.hashes();
  return flatten({directory.header(), hashes, compute_digest(directory.header(), hashes)});
}

Bytes publish_body(const Directory& directory) {
  Bytes body(directory_bytes(directory.header()));
  const std::vector<Array> arrays = arrays_of(directory.header());
  for (u64 i = 1, at = 0; i < arrays.size(); at += arrays[i++].bytes()) {
    directory.read(static_cast<ArrayIndex>(i), 0, std::span(body).subspan(at, arrays[i].bytes()));
  }
  return body;
}

DirectoryHead open_head(ByteView bytes, const std::string& shown_as) {
  FlatHead flat;
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof flat), reinterpret_cast<u8*>(&flat));
  if (flat.magic == kMagic && (flat.layout >= layouts().size() ||
                               flat.format_version > layouts()[flat.layout]->format_version())) {
    fail(Status::bad_input,
         "{}: the directory has a version or a layout that this octopir lacks; use a newer one",
         shown_as);
  }
  if (flat.magic != kMagic || bytes.size() != flat.bytes() + sizeof(Digest))
    refuse(shown_as, "has no valid head");

  DirectoryHead head;
  head.header = {{static_cast<LayoutKind>(flat.layout), flat.records, flat.record_bytes,
                  flat.blocks, flat.block_bytes},
                 flat.name_bytes,
                 flat.keys,
                 flat.tables};
  if (flat.format_version >= 2) {
    head.header.version = flat.version;
    head.header.shape.part_bytes = flat.part_bytes;
    head.header.column_bytes = flat.column_bytes;
  }
  if (!set_key_rule(head.header.shape, flat.key_rule) || !is_valid(head.header)) {
    refuse(shown_as, "has an impossible shape");
  }
  head.hashes.assign(flat.hashes.begin(), flat.hashes.begin() + arrays_of(head.header).size());
  head.digest = compute_digest(head.header, head.hashes);
  if (!std::ranges::equal(flatten(head), bytes)) refuse(shown_as, "does not match its digest");
  return head;
}

PublishedDirectory::PublishedDirectory(DirectoryHead head, ByteView body, std::string shown_as)
    : head_(std::move(head)), shown_as_(std::move(shown_as)) {
  if (body.size() != head_.body_bytes()) {
    refuse(shown_as_, fmt::format("has {}, not {}", counted(body.size(), "byte"),
                                  with_commas(head_.body_bytes())));
  }
  const std::vector<Array> arrays = arrays_of(head_.header);
  for (u64 i = 1, at = 0; i < arrays.size(); at += arrays[i++].bytes()) {
    arrays_.push_back(body.subspan(at, arrays[i].bytes()));
    if (hash_of_spans(arrays[i], arrays_[i]) != head_.hashes[i]) {
      refuse(shown_as_, fmt::format("has {} that do not match its digest", arrays[i].name));
    }
  }
  layout_of(head_.shape()).validate(*this);
}

void PublishedDirectory::read(ArrayIndex array, u64 offset, ByteSpan out) const {
  std::ranges::copy(arrays_.at(array).subspan(offset, out.size()), out.begin());
}

}  // namespace octopir
