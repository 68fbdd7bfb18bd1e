// Giving each item a bucket of its own.
#pragma once

#include <array>
#include <optional>

#include "schemes/batch_code/code.hpp"

namespace octopir::batch_code {

/// The buckets that hold an item: one in each table.
using Choices = std::array<u64, kTables>;

/// For each bucket, the item that got it, if any did.
using Owners = std::vector<std::optional<u64>>;

/// By augmenting paths, so it fails only if there is no such matching.
std::optional<Owners> match(std::span<const Choices> items, u64 buckets);

}  // namespace octopir::batch_code
