// Writing the keyed layout, in memory that does not grow with the input.
#pragma once

#include <functional>

#include "layout/keyed.hpp"
#include "pack/crew.hpp"

namespace octopir::keyed {

/// How much is held at once. Tests make these small, to take the paths of a billion keys.
struct Budget {
  u64 sort_bytes = 8 * kMiB;
  u64 table_keys = 65536;  ///< on average. It shapes the payload, so digests depend on it
};

/// Takes one row, with its line feed.
using VisitEntry = std::function<void(const Entry&)>;

/// Goes through the input once, and gives at least one row.
using ReadEntries = std::function<void(const VisitEntry&)>;

/// The leader reads the rows, and the whole crew does the rest. Collective.
void write_database(const Crew& crew, const ReadEntries& read_rows, KeyRule rule,
                    const fs::path& output, Budget budget = {});

}  // namespace octopir::keyed
