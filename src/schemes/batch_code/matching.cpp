#include "schemes/batch_code/matching.hpp"

namespace octopir::batch_code {
namespace {

/// Takes a bucket that is free, or whose owner can move. It recurses once at most for each item.
bool seat(u64 item, std::span<const Choices> items, Owners& owners, std::vector<bool>& tried) {
  for (const u64 bucket : items[item]) {
    if (tried[bucket]) continue;
    tried[bucket] = true;
    const std::optional<u64> owner = owners[bucket];
    if (!owner || seat(*owner, items, owners, tried)) {
      owners[bucket] = item;
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Owners> match(std::span<const Choices> items, u64 buckets) {
  Owners owners(buckets);
  for (u64 item = 0; item < items.size(); ++item) {
    std::vector<bool> tried(buckets);
    if (!seat(item, items, owners, tried)) return std::nullopt;
  }
  return owners;
}

}  // namespace octopir::batch_code
