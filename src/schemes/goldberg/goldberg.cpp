#include "schemes/goldberg/goldberg.hpp"

#include "schemes/goldberg/shamir.hpp"
#include "schemes/linear/linear.hpp"
#include "schemes/linear/work.hpp"

namespace octopir {
namespace goldberg {
namespace {

using kernels::Field;
using linear::Matrix;

/// Rows have at least 2 bytes a server, and at least 16, padded if need be. The random errors of v
/// liars are then linearly independent, except with probability 256^(v - row_bytes) < 2^-64.
Matrix matrix_for(Blocks blocks, u64 servers, const Settings& settings) {
  const u64 fewest_blocks = ceil_div(std::max<u64>(2 * servers, 16), blocks.bytes);
  const u64 tuned = std::max(linear::balanced_row_blocks(blocks, 8), fewest_blocks);
  return {blocks, std::max(linear::stated_row_blocks(blocks, settings, tuned), fewest_blocks),
          Field::gf256};
}

Profile describe(Blocks blocks, const Settings& settings) {
  const std::optional<u64> given = settings.integer("scheme.servers", 2, kMaxServers);
  const u64 privacy =
      settings.integer("scheme.privacy", 1, given.value_or(kMaxServers) - 1).value_or(1);
  const u64 servers = given.value_or(std::min(privacy + 3, kMaxServers));

  const Matrix matrix = matrix_for(blocks, servers, settings);
  Profile profile =
      linear::profile_of(matrix, servers, {{"servers", servers}, {"privacy", privacy}});
  profile.replies_needed = privacy + 1;
  profile.query_bytes = matrix.rows;
  profile.selectors = {.bits = 8};
  profile.security = {"unconditional", fmt::format("no {} of the {} servers pool their queries",
                                                   privacy + 1, servers)};
  profile.work = linear::work_of(profile);
  return profile;
}

}  // namespace
}  // namespace goldberg

SchemeType goldberg_type() {
  return {.name = "goldberg",
          .summary = "Shamir shares over GF(2^8); survives silent servers and names lying ones",
          .source = "Goldberg, 2007; Devet, Goldberg and Heninger, 2012",
          .servers = "2 to 255",
          .security = "unconditional, unless more than `privacy` servers collude",
          .options = {{"servers",
                       "how many servers hold the database: 2 to 255 (default privacy + 3, the "
                       "fewest that correct a liar)"},
                      {"privacy", "how many servers may collude: 1 to servers - 1 (default 1)"}},
          .describe = goldberg::describe,
          .make_client = goldberg::make_client};
}

}  // namespace octopir
