// The rows of a CSV file or a list, in the one form in which they are stored.
#pragma once

#include <functional>

#include "layout/keyed.hpp"
#include "pack/pack.hpp"

namespace octopir {

/// Takes one row, with its line feed. Without a key in the options, its key is empty.
using VisitRow = std::function<void(const keyed::Entry&)>;

/// Each row is written anew, with commas, and quotes only where they are needed. So every way of
/// saving one table gives the same rows. There is at least one.
Findings read_csv_rows(const PackOptions& options, const VisitRow& visit);

/// Each line that is not empty, as it is. It is its own key, unless there is a separator.
Findings read_line_rows(const PackOptions& options, const VisitRow& visit);

}  // namespace octopir
