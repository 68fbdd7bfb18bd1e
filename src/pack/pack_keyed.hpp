// Writing the keyed layout, in memory that does not grow with the input.
#pragma once

#include <functional>

#include "base/file.hpp"
#include "layout/keyed.hpp"

namespace octopir::keyed {

/// How much is held at once. Tests make these small, to take the paths of a billion keys.
struct Budget {
  u64 sort_bytes = 8 * kMiB;
  u64 table_keys = 65536;  ///< on average. It shapes the payload, so digests depend on it
};

/// Takes one row, with its line feed.
using VisitEntry = std::function<void(const Entry&)>;

/// `read_rows(visit)` goes through the input once, and gives at least one row.
void write_database(const std::function<void(const VisitEntry&)>& read_rows, KeyRule rule,
                    const fs::path& output, Budget budget = {});

}  // namespace octopir::keyed
