// What the tests that run under mpirun share. Every rank runs every test, so a test that calls a
// collective must not leave early on one rank: use EXPECT, not ASSERT.
#pragma once

#include <gmock/gmock.h>

#include "mpi/world.hpp"
#include "study/deployment.hpp"
#include "tests/support/support.hpp"

namespace octopir::test {

const World& world();

/// The settings of a deck's first case.
Settings settings_from(const std::string& toml);

/// A fixed layout over bytes in memory.
class MemoryDatabase : public Database {
 public:
  MemoryDatabase(Bytes payload, u64 record_bytes)
      : payload_(std::move(payload)),
        shape_(fixed_shape(payload_.size() / record_bytes, record_bytes)) {}

  ByteView payload() const { return payload_; }
  Bytes block(u64 i) const {
    return copy_of(payload().subspan(i * shape_.block_bytes, shape_.block_bytes));
  }

  const Shape& shape() const override { return shape_; }
  Digest digest() const override { return sha256(payload_); }
  void load(u64 offset, ByteSpan out) const override;
  void reload(u64 offset, ByteSpan out) const override { load(offset, out); }
  Location locate(u64 index) const override { return {index, 0, shape_.record_bytes}; }
  bool has_keys() const override { return false; }
  std::optional<u64> find(std::string_view /*key*/) const override { return std::nullopt; }

 private:
  Bytes payload_;
  Shape shape_;
};

}  // namespace octopir::test
