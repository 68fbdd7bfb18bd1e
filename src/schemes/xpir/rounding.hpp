// A polynomial as a hint or a reply holds it: the upper `bits` of each coefficient, up to 32, end
// to end from the lowest bit of the first byte.
#pragma once

#include "schemes/xpir/geometry.hpp"

namespace octopir::xpir {

constexpr u64 rounded_bytes(u64 bits) { return kDimension * bits / 8; }

inline void write_rounded(lwe::WordView residues, u64 bits, ByteSpan out) {
  u8* to = out.data();
  u64 waiting = 0;
  u64 count = 0;
  for (const u32 residue : residues) {
    waiting |= u64{lwe::scaled(residue, bits)} << count;
    count += bits;
    if (count < 32) continue;
    std::memcpy(to, &waiting, 4);
    to += 4;
    waiting >>= 32;
    count -= 32;
  }
}

/// Gives numbers below 2^bits.
inline void read_rounded(ByteView bytes, u64 bits, lwe::Words out) {
  const u8* from = bytes.data();
  u64 waiting = 0;
  u64 count = 0;
  for (u32& value : out) {
    if (count < bits) {
      u32 word = 0;
      std::memcpy(&word, from, 4);
      from += 4;
      waiting |= u64{word} << count;
      count += 32;
    }
    value = static_cast<u32>(waiting & ((u64{1} << bits) - 1));
    waiting >>= bits;
    count -= bits;
  }
}

}  // namespace octopir::xpir
