// Writing the paged layout: entries are sorted by hash, cut into ranges, and dealt to pages.
#pragma once

#include "pack/paged_entries.hpp"
#include "store/paged_writer.hpp"

namespace octopir::paged {

/// Tests make these small, to take the paths of a billion keys.
struct PageBudget {
  u64 sort_bytes = 8 * kMiB;
  u64 most_ranges = kMaxRanges;  ///< it shapes the payload, so digests depend on it
};

/// What a database says of itself, beside its geometry and its entries.
struct Description {
  Header header;  ///< with the key rule, the size of parts, the version and the count of records
  Bytes columns{};
  std::string recipe{};
};

/// The leader calls `read`, which may complete its description meanwhile. The other ranks need
/// only the key rule and the size of parts. Collective.
void write_pages(const Crew& crew, const ReadEntries& read, const Description& description,
                 const fs::path& output, const MakeSignature& sign = {}, PageBudget budget = {});

}  // namespace octopir::paged
