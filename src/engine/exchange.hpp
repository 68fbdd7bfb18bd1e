// The exchange between two stages: from what each rank made, to what each rank needs next.
#pragma once

#include "mpi/ranks.hpp"
#include "schemes/server.hpp"

namespace octopir {

/// The rows of a stage that fall to a rank.
inline Range rows_of(const Stage& stage, u64 rank, u64 ranks) {
  return Range{0, stage.rows}.part(rank, ranks);
}

/// The bytes of a later stage's input that a rank needs.
Range input_of(const Stage& stage, u64 rank, u64 ranks);

/// A scheme that breaks its own profile would otherwise hang or overrun in an exchange.
void expect_size(u64 made, u64 declared, u64 stage);

/// Turns the ranks' outputs of `stages[s]` into their inputs to the next stage. Collective; a
/// failure is a SharedError.
Parts exchange(const Ranks& ranks, std::span<const Stage> stages, u64 s,
               const Computation& evaluation, Parts outputs);

}  // namespace octopir
