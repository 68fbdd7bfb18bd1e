#include "schemes/batches.hpp"

namespace octopir {

u64 padded_blocks(const Demand& demand) {
  const u64 unit = demand.paged ? 1 : demand.blocks_each;
  const u64 padded = padded_count(demand.lookups * (demand.blocks_each / unit)) * unit;
  if (padded <= demand.database_blocks) return padded;
  return std::min(padded, std::max(round_up(demand.database_blocks, unit), kSmallestBatch * unit));
}

Batching batching_for(const Profile& base, u64 blocks, bool may_code) {
  const u64 size = std::min(padded_count(blocks), kLargestBatch);
  if (auto coded = may_code ? coded_profile(base, size) : std::nullopt) {
    return {std::move(*coded), blocks, ceil_div(blocks, size), size};
  }
  return {base, blocks, ceil_div(blocks, base.blocks_per_query)};
}

}  // namespace octopir
