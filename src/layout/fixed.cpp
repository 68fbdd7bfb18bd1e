#include "layout/fixed.hpp"

#include "base/text.hpp"

namespace octopir::fixed {
namespace {

class FixedLayout final : public Layout {
 public:
  std::string_view name() const override { return "fixed"; }

  bool admits(const Header& header) const override {
    const Shape& shape = header.shape;
    return shape.blocks == shape.records && shape.block_bytes == shape.record_bytes &&
           !header.has_keys() && header.tables == 0 && bits_of(shape.key_rule) == 0;
  }

  std::vector<Array> directory_arrays(const Header& /*header*/) const override { return {}; }

  u64 blocks_per_lookup() const override { return 1; }
  bool has_indices(const Header& /*header*/) const override { return true; }
  void validate(const Directory& /*directory*/) const override {}

  Address address_of(const Directory& directory, const Target& target) const override {
    const u64 block = target.index.value_or(0);
    return {target, {block, 0, directory.shape().block_bytes}, {block}};
  }

  bool holds(const Shape& shape, const Location& location) const override {
    return location.block < shape.blocks && location.offset == 0 &&
           location.bytes <= shape.block_bytes;
  }

  std::optional<Bytes> extract(const Shape& /*shape*/, const Address& /*address*/,
                               std::span<const Bytes> blocks) const override {
    return blocks.front();
  }

  bool blocks_are_records() const override { return true; }
  std::string looked_up_by(const Header& /*header*/) const override { return "index"; }

  std::string describe_records(const Header& header) const override {
    return fmt::format("{} of {}", with_commas(header.shape.records),
                       counted(header.shape.record_bytes, "byte"));
  }
};

}  // namespace

const Layout& layout() {
  static const FixedLayout only;
  return only;
}

}  // namespace octopir::fixed

namespace octopir {

Shape fixed_shape(u64 records, u64 record_bytes) {
  if (record_bytes == 0 || record_bytes > kMaxRecordBytes) {
    fail(Status::bad_input, "record_bytes is {}; give a size from 1 to {} ({})",
         with_commas(record_bytes), with_commas(kMaxRecordBytes), human_bytes(kMaxRecordBytes));
  }
  const u64 most = std::min(kMaxRecords, kMaxPayloadBytes / record_bytes);
  if (records == 0 || records > most) {
    fail(Status::bad_input, "records is {}; with {} each, give a count from 1 to {}",
         with_commas(records), counted(record_bytes, "byte"), with_commas(most));
  }
  return {LayoutKind::fixed, records, record_bytes, records, record_bytes};
}

}  // namespace octopir
