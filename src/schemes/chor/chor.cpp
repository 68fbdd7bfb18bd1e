#include "schemes/chor/chor.hpp"

#include "schemes/linear/linear.hpp"
#include "schemes/linear/work.hpp"

namespace octopir {
namespace chor {
namespace {

using kernels::Field;
using linear::Matrix;

constexpr u64 kMaxServers = 255;

Profile describe(Blocks blocks, const Settings& settings) {
  const u64 servers = settings.integer("scheme.servers", 2, kMaxServers).value_or(2);
  const u64 tuned = linear::balanced_row_blocks(blocks, 1);
  const Matrix matrix(blocks, linear::stated_row_blocks(blocks, settings, tuned), Field::gf2);
  Profile profile = linear::profile_of(matrix, servers, {{"servers", servers}});
  profile.query_bytes = ceil_div(matrix.rows, 8);
  profile.selectors = {.bits = 1};
  profile.security = {
      "unconditional",
      fmt::format("at least one of the {} servers keeps its query to itself", servers)};
  profile.work = linear::work_of(profile);
  return profile;
}

}  // namespace
}  // namespace chor

SchemeType chor_type() {
  return {.name = "chor",
          .summary = "each server XORs a random half of the rows",
          .source = "Chor, Goldreich, Kushilevitz and Sudan, 1995",
          .servers = "2 to 255",
          .security = "unconditional, unless all servers collude",
          .options = {{"servers", "how many servers hold the database: 2 to 255 (default 2)"}},
          .describe = chor::describe,
          .make_client = chor::make_client};
}

}  // namespace octopir
