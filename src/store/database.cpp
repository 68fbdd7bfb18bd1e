#include "store/database.hpp"

#include "base/error.hpp"
#include "base/keystream.hpp"
#include "base/text.hpp"
#include "layout/format.hpp"

namespace octopir {
namespace {

class SyntheticDatabase final : public Database {
 public:
  SyntheticDatabase(const Shape& shape, u64 seed) : shape_(shape), seed_(seed), stream_(seed) {}

  const Shape& shape() const override { return shape_; }

  /// Of the recipe, since hashing the bytes would take as long as making them.
  Digest digest() const override {
    return sha256(
        bytes_of(fmt::format("synthetic {} {} {}", shape_.records, shape_.record_bytes, seed_)));
  }

  void load(u64 offset, ByteSpan out) const override {
    stream_.fill(offset, clip_to_payload(shape_, offset, out));
  }
  void reload(u64 offset, ByteSpan out) const override { load(offset, out); }

  Location locate(u64 index) const override { return {index, 0, shape_.record_bytes}; }
  bool has_keys() const override { return false; }
  std::optional<u64> find(std::string_view /*key*/) const override { return std::nullopt; }

 private:
  Shape shape_;
  u64 seed_;
  Keystream stream_;
};

}  // namespace

std::string_view name_of(Layout layout) { return kLayoutNames.at(static_cast<u64>(layout)); }

Candidates Directory::candidates(std::string_view /*key*/) const {
  throw std::logic_error("only the keyed layout has candidate blocks");
}

Bytes Directory::extract(const Location& location, ByteView block) const {
  return extract_record(shape(), location, block);
}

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
  return {Layout::fixed, records, record_bytes, records, record_bytes};
}

std::unique_ptr<Database> synthetic_database(u64 records, u64 record_bytes, u64 seed) {
  return std::make_unique<SyntheticDatabase>(fixed_shape(records, record_bytes), seed);
}

}  // namespace octopir
