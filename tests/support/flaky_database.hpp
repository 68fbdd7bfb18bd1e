// A disk with a passing fault, for the tests of streaming.
#pragma once

#include <atomic>

#include "tests/mpi/harness.hpp"

namespace octopir::test {

/// Unchecked reads get the byte at `wrong_at` wrong. Checked ones are right.
class FlakyDatabase : public MemoryDatabase {
 public:
  using MemoryDatabase::MemoryDatabase;

  void load(u64 offset, ByteSpan out) const override {
    if (reloaded_to > 0) ++loads_after_a_fault;
    MemoryDatabase::load(offset, out);
  }

  void reload(u64 offset, ByteSpan out) const override {
    MemoryDatabase::load(offset, out);
    if (Range{offset, offset + out.size()}.contains(wrong_at)) out[wrong_at - offset] ^= 1;
    reloaded_to = offset + out.size();
  }

  u64 wrong_at = ~u64{0};
  mutable std::atomic<u64> loads_after_a_fault = 0;
  mutable std::atomic<u64> reloaded_to = 0;
};

}  // namespace octopir::test
