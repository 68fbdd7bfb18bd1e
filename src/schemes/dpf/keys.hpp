// The keys of a distributed point function: making a pair, and their form as a query.
#pragma once

#include <array>

#include "base/bytes.hpp"
#include "kernels/dpf/dpf.hpp"

namespace octopir::dpf {

/// The depth of the smallest tree that has a bit for each of `rows`.
u64 depth_for(u64 rows);

/// The root, 17 bytes a level, and the leaves' correction.
constexpr u64 key_bytes(u64 depth) { return 16 + 17 * depth + 16; }

/// Two keys whose outputs differ in bit `point` alone. Either one by itself is pseudorandom.
std::array<Bytes, 2> make_keys(u64 depth, u64 point);

/// Refuses a malformed key as bad input. Its size is that of some depth.
kernels::DpfKey parse_key(ByteView bytes);

}  // namespace octopir::dpf
