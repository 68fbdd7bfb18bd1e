// A batch computes for longer than it reads, so it fetches its next rows while it computes.
#pragma once

#include "kernels/runtime/vector.hpp"
#include "kernels/scan/block.hpp"

namespace octopir::kernels {

/// A walk through the rows that follow a block's, one row after another and at an even pace: a
/// burst of prefetches would stall the loads behind it.
struct Ahead {
  const std::uint8_t* const* row;
  std::uint64_t rows;
  std::uint64_t bytes;
  std::uint64_t steps;
  std::uint64_t at = 0;
  std::uint64_t due = 0;
};

/// For a block of `rows` whose work on each strip comes in `steps` of about equal length.
static inline Ahead ahead_of(const ScanBlock& block, std::uint64_t rows, std::uint64_t steps) {
  return {block.rows + rows, rows, block.bytes, steps};
}

/// Fetches the share of the next block that goes with so many steps.
static inline void fetch_some(Ahead& ahead, std::uint64_t steps) {
  for (ahead.due += steps * ahead.rows; ahead.due >= ahead.steps; ahead.due -= ahead.steps) {
    for (std::uint64_t line = 0; line < kStripBytes; line += kLineBytes) {
      __builtin_prefetch(*ahead.row + ahead.at + line, 0, 2);  // as far as L2
    }
    ahead.at += kStripBytes;
    if (ahead.at == ahead.bytes) {
      ahead.at = 0;
      ++ahead.row;
    }
  }
}

}  // namespace octopir::kernels
