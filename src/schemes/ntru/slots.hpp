// Slots: modulo 2, Phi_m has factors F_s of degree lambda, and slot s of a plaintext is its
// remainder by F_s. Sums and products of plaintexts act on each slot alone. The slots are in the
// order of their factors, read as binary numbers.
#pragma once

#include <vector>

#include "schemes/ntru/parameters.hpp"

namespace octopir::ntru {

/// No branch or address depends on a plaintext or on the slots' values.
class Slots {
 public:
  /// Made on first use, and kept.
  static const Slots& of(const ParameterSet& set);

  explicit Slots(const ParameterSet& set);

  /// The plaintext with bits[s], 0 or 1, in slot s, and zero in any further slots.
  void encode(ByteView bits, ByteSpan plaintext) const;

  /// The first `count` slots, each as the lambda bits of its remainder.
  std::vector<u32> decode(ByteView plaintext, u64 count) const;

 private:
  ParameterSet set_;
  std::vector<u32> factors_;
  Bytes idempotents_;  ///< for each slot, the plaintext that is 1 there and 0 elsewhere
};

}  // namespace octopir::ntru
