#include "store/database.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/keystream.hpp"

namespace octopir {
namespace {

class SyntheticDatabase final : public Database {
 public:
  SyntheticDatabase(const Shape& shape, u64 seed) : header_{shape}, seed_(seed), stream_(seed) {}

  const Header& header() const override { return header_; }
  std::string origin() const override { return "the synthetic database"; }

  /// Of the recipe, since hashing the bytes would take as long as making them.
  Digest digest() const override {
    return sha256(
        bytes_of(fmt::format("synthetic {} {} {}", shape().records, shape().record_bytes, seed_)));
  }

  void load(u64 offset, ByteSpan out) const override {
    stream_.fill(offset, clip_to_payload(shape(), offset, out));
  }
  void reload(u64 offset, ByteSpan out) const override { load(offset, out); }

  void read(ArrayIndex /*payload*/, u64 offset, ByteSpan out) const override { load(offset, out); }

 private:
  Header header_;
  u64 seed_;
  Keystream stream_;
};

}  // namespace

ByteSpan clip_to_payload(const Shape& shape, u64 offset, ByteSpan out) {
  const u64 left = shape.payload_bytes() - std::min(offset, shape.payload_bytes());
  const u64 inside = std::min<u64>(out.size(), left);
  std::ranges::fill(out.subspan(inside), 0);
  return out.first(inside);
}

std::unique_ptr<Database> synthetic_database(u64 records, u64 record_bytes, u64 seed) {
  return std::make_unique<SyntheticDatabase>(fixed_shape(records, record_bytes), seed);
}

}  // namespace octopir
