#include "schemes/batches.hpp"

namespace octopir {

Batching batching_for(const Profile& base, u64 blocks, bool may_code) {
  const u64 padded = padded_count(blocks);
  const u64 size = std::min(padded, kLargestBatch);
  if (auto coded = may_code ? coded_profile(base, size) : std::nullopt) {
    return {std::move(*coded), padded / size, size};
  }
  return {base, ceil_div(padded, base.blocks_per_query)};
}

}  // namespace octopir
