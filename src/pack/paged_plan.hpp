// Choosing the geometry of a paged database, from its entries' hashes and sizes alone.
#pragma once

#include "pack/paged_entries.hpp"

namespace octopir::paged {

struct PagePlan {
  u64 block_bytes = 0;
  u64 pages_per_range = 0;
  std::vector<RangeStart> starts;  ///< of each range, and then the end

  u64 ranges() const { return starts.size() - 1; }
  u64 blocks() const { return ranges() * pages_per_range; }

  /// Ranges are shared out in batches of a few MiB, whose edges fall on pages of the file.
  u64 batches() const { return ceil_div(ranges(), batch_ranges()); }
  Range batch(u64 i) const { return Range{i, i + 1}.times(batch_ranges()).overlap({0, ranges()}); }
  Range entries_of(Range some) const { return {starts[some.begin].entry, starts[some.end].entry}; }

 private:
  u64 batch_ranges() const { return 2 * ceil_div(kMiB, pages_per_range * block_bytes); }
};

/// The smallest blocks that the entries fill well. If they are `to_be_updated`, room is left in
/// every few pages. The result does not depend on the crew. Collective.
PagePlan plan_pages(const Crew& crew, const SortedEntries& entries, bool to_be_updated,
                    u64 most_ranges);

}  // namespace octopir::paged
