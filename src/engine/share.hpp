// Loading a share that is a band of columns.
#pragma once

#include "engine/split.hpp"
#include "mpi/ranks.hpp"
#include "store/database.hpp"

namespace octopir {

/// A rank reads this much at a time, or one row, and holds it three times while it passes it on.
inline constexpr u64 kLoadBytes = 8 * kMiB;

/// Fills `into` with this rank's share of the stage, row after row. A checksum covers whole rows,
/// so the ranks that have the same rows each read some, and give the others their columns.
/// Collective; a failure is a SharedError.
void load_share(const Ranks& group, const Database& database, const Split& split,
                const Stage& first, ByteSpan into);

}  // namespace octopir
