// How ranks share a level, and what its servers on the processor and on a GPU have in common.
#pragma once

#include "schemes/aguilar_gaborit/box.hpp"

namespace octopir::aguilar_gaborit {

/// A rank's rows of one level, which it folds into `output_bytes` for each query.
class Share {
 public:
  Share(const Box& box, u64 level, Range rows);

  u64 output_bytes() const { return groups_.size() * level_.folded_bytes(); }

  product::Matrices matrices_of(ByteView query) const {
    return {&query[level_.in_query().begin], level_.side, 2 * kN};
  }

  /// Of some of the rows, which start at `bytes`. It is empty if they are all padding.
  product::Window window_of(Range rows, const u8* bytes) const;

 private:
  Level level_;
  u64 row_bytes_;
  Range groups_;  ///< those that the output holds
};

/// Refuses a query with a number that is not a residue.
void check_residues(ByteView query);

/// Adds one rank's output to another's, on all threads.
void add_outputs(ByteView from, ByteSpan into);

}  // namespace octopir::aguilar_gaborit
