// Numbers in LEB128: seven bits a byte, the lowest first, and the top bit set on all but the last.
#pragma once

#include <algorithm>
#include <optional>

#include "layout/shape.hpp"

namespace octopir {

inline void append_leb128(Bytes& to, u64 value) {
  for (; value >= 0x80; value >>= 7) to.push_back(static_cast<u8>(value | 0x80));
  to.push_back(static_cast<u8>(value));
}

/// Takes a number below 2^35 off the front of `bytes`, if there is one.
inline std::optional<u64> take_leb128(ByteView& bytes) {
  constexpr u64 kLongest = 5;
  static_assert(kMaxRecordBytes >> (7 * kLongest) == 0);
  u64 value = 0;
  for (u64 i = 0; i < std::min<u64>(kLongest, bytes.size()); ++i) {
    value |= u64{bytes[i] & 0x7FU} << (7 * i);
    if (bytes[i] >= 0x80) continue;
    bytes = bytes.subspan(i + 1);
    return value;
  }
  return std::nullopt;
}

}  // namespace octopir
