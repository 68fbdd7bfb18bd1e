// Writing the keyed layout, in memory that does not grow with the input.
#pragma once

#include "pack/rows.hpp"

namespace octopir::keyed {

/// How much is held at once. Tests make these small, to take the paths of a billion keys.
struct Budget {
  u64 sort_bytes = 8 * kMiB;
  u64 table_keys = 65536;  ///< on average. It shapes the payload, so digests depend on it
};

/// `read_rows(visit)` goes through the input once, and gives at least one row.
void write_database(const std::function<void(const VisitRow&)>& read_rows, KeyRule rule,
                    const fs::path& output, Budget budget = {});

}  // namespace octopir::keyed
