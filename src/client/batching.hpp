// How one client's lookups travel together. It follows from their number, never from their keys.
#pragma once

#include "client/wishes.hpp"
#include "schemes/batches.hpp"

namespace octopir {

/// The most blocks that one client's lookups may name at once, with all their parts.
inline constexpr u64 kMostAskedBlocks = u64{1} << 22;

/// For servers that take every form. Refuses more than that many blocks, as bad input.
Batching batching_of(const Profile& profile, const Shape& shape, u64 lookups,
                     std::optional<u64> max_bytes);

/// The same, in a form that the terms list.
Batching batching_of(const Terms& terms, u64 lookups, std::optional<u64> max_bytes);

}  // namespace octopir
