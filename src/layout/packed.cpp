#include "layout/packed.hpp"

#include "base/text.hpp"
#include "layout/block.hpp"

namespace octopir::packed {
namespace {

/// All records have names, or none has.
u64 count_names(const Directory& directory) {
  return directory.header().name_bytes > 0 ? directory.shape().records : 0;
}

std::string name_at(const Directory& directory, u64 index, u64 most_bytes = kMaxNameBytes) {
  const Range bytes{index == 0 ? 0 : directory.element<u32>(kNameEnds, index - 1),
                    directory.element<u32>(kNameEnds, index)};
  if (bytes.begin >= bytes.end || bytes.end > directory.header().name_bytes) {
    directory.refuse_entry(
        fmt::format("the name of record {} does not lie within the names", index));
  }
  Bytes start(std::min(bytes.size(), most_bytes));
  directory.read(kNames, bytes.begin, start);
  return std::string(text_of(start));
}

std::optional<u64> find(const Directory& directory, std::string_view name) {
  for (Range left{0, count_names(directory)}; !left.empty();) {
    const u64 middle = left.begin + left.size() / 2;
    const int order = name.compare(name_at(directory, middle, name.size() + 1));
    if (order == 0) return middle;
    left = order < 0 ? Range{left.begin, middle} : Range{middle + 1, left.end};
  }
  return std::nullopt;
}

class PackedLayout final : public Layout {
 public:
  std::string_view name() const override { return "packed"; }

  bool admits(const Header& header) const override {
    const Shape& shape = header.shape;
    return shape.block_bytes >= shape.record_bytes + sizeof(BlockChecksum) &&
           shape.blocks <= shape.records && header.name_bytes <= kMaxNameBytes &&
           header.keys == 0 && header.tables == 0 && bits_of(shape.key_rule) == 0;
  }

  std::vector<Array> directory_arrays(const Header& header) const override {
    const u64 records = header.shape.records;
    std::vector<Array> arrays{{.name = "offsets", .rows = records, .element_bytes = sizeof(u64)},
                              {.name = "lengths", .rows = records, .element_bytes = sizeof(u32)}};
    if (header.name_bytes > 0) {
      arrays.push_back({.name = "name_ends", .rows = records, .element_bytes = sizeof(u32)});
      arrays.push_back({.name = "names", .rows = header.name_bytes});
    }
    return arrays;
  }

  u64 blocks_per_lookup() const override { return 1; }
  bool has_indices(const Header& /*header*/) const override { return true; }

  void validate(const Directory& directory) const override {
    for (u64 index = 0; index < directory.shape().records; ++index) locate(directory, index);
    std::string last;
    for (u64 index = 0; index < count_names(directory); ++index) {
      std::string next = name_at(directory, index);
      if (next <= last) {
        directory.refuse_entry(fmt::format("the name of record {} is out of order", index));
      }
      last = std::move(next);
    }
  }

  /// A name that is not in the directory is fetched like any other, from block 0.
  Address address_of(const Directory& directory, const Target& target) const override {
    Address address{target};
    if (target.key) address.target.index = find(directory, *target.key);
    if (address.target.index) address.location = locate(directory, *address.target.index);
    address.blocks = {address.location.block};
    return address;
  }

  bool holds(const Shape& shape, const Location& location) const override {
    return location.block < shape.blocks && location.bytes <= shape.record_bytes &&
           location.offset <= shape.block_bytes - sizeof(BlockChecksum) - location.bytes;
  }

  std::optional<Bytes> extract(const Shape& /*shape*/, const Address& address,
                               std::span<const Bytes> blocks) const override {
    const Location& location = address.location;
    const ByteView content = checked_content(location.block, blocks.front());
    if (!address.target.index) return std::nullopt;
    return copy_of(content.subspan(location.offset, location.bytes));
  }

  std::string looked_up_by(const Header& header) const override {
    return header.has_keys() ? "file name or index" : "index";
  }

  std::string describe_records(const Header& header) const override {
    return fmt::format("{} of up to {}", with_commas(header.shape.records),
                       counted(header.shape.record_bytes, "byte"));
  }

 private:
  Location locate(const Directory& directory, u64 index) const {
    const Shape& shape = directory.shape();
    const u64 offset = directory.element<u64>(kOffsets, index);
    const Location location{offset / shape.block_bytes, offset % shape.block_bytes,
                            directory.element<u32>(kLengths, index)};
    if (!holds(shape, location)) {
      directory.refuse_entry(fmt::format("record {} does not lie within a block", index));
    }
    return location;
  }
};

}  // namespace

const Layout& layout() {
  static const PackedLayout only;
  return only;
}

std::vector<std::string> names_in(const Directory& directory) {
  std::vector<std::string> names(count_names(directory));
  for (u64 index = 0; index < names.size(); ++index) names[index] = name_at(directory, index);
  return names;
}

}  // namespace octopir::packed
