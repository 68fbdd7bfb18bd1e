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
        header_{fixed_shape(payload_.size() / record_bytes, record_bytes)} {}

  ByteView payload() const { return payload_; }

  const Header& header() const override { return header_; }
  std::string origin() const override { return "memory"; }
  Digest digest() const override { return sha256(payload_); }
  void load(u64 offset, ByteSpan out) const override;
  void reload(u64 offset, ByteSpan out) const override { load(offset, out); }
  void read(ArrayIndex /*payload*/, u64 offset, ByteSpan out) const override { load(offset, out); }

 private:
  Bytes payload_;
  Header header_;
};

}  // namespace octopir::test
