#include "client/batching.hpp"

#include "base/text.hpp"
#include "protocol/parameters.hpp"

namespace octopir {

Batching batching_of(const Profile& profile, const Shape& shape, u64 lookups,
                     std::optional<u64> max_bytes) {
  const u64 each = blocks_for(shape, max_bytes);
  if (lookups > kMostAskedBlocks / each) {
    fail(Status::bad_input,
         "{} of {} each are past the limit of {} at once; give fewer keys, or a lower --max-bytes",
         counted(lookups, "lookup"), counted(each, "block"), counted(kMostAskedBlocks, "block"));
  }
  const bool paged = message_version_for(shape) > 1;
  return batching_for(profile, padded_blocks({lookups, each, paged, shape.blocks}), paged);
}

Batching batching_of(const Terms& terms, u64 lookups, std::optional<u64> max_bytes) {
  const Profile& profile = terms.scheme.profile;
  Batching batching = batching_of(profile, terms.head.shape(), lookups, max_bytes);
  if (terms.wire.form(batching.coded_size) != nullptr) return batching;
  return batching_for(profile, batching.blocks, /*may_code=*/false);
}

}  // namespace octopir
