#include "schemes/dpf/dpf.hpp"

#include "schemes/dpf/keys.hpp"
#include "schemes/linear/linear.hpp"
#include "schemes/linear/work.hpp"

namespace octopir {
namespace dpf {
namespace {

using kernels::Field;
using kernels::kDpfLeafBits;
using linear::Matrix;

/// More rows cost the query next to nothing, but the scan needs long ones to skip half of them at
/// full speed. Rows therefore grow with the database, to 4 KiB at 16 MiB.
Matrix matrix_for(Blocks blocks, const Settings& settings) {
  const u64 row_blocks = std::min(4 * kKiB / blocks.bytes, blocks.count / 4096);
  const u64 tuned = std::bit_floor(std::max<u64>(row_blocks, 1));
  return {blocks, linear::stated_row_blocks(blocks, settings, tuned), Field::gf2};
}

Profile describe(Blocks blocks, const Settings& settings) {
  const Matrix matrix = matrix_for(blocks, settings);
  const u64 depth = depth_for(matrix.rows);
  Profile profile = linear::profile_of(matrix, 2, {});
  profile.parameters.emplace_back("depth", depth);
  profile.query_bytes = key_bytes(depth);
  profile.costs.emplace_back("aes_blocks", 3 * ceil_div(matrix.rows, kDpfLeafBits));
  profile.security = {"127 bits", "the two servers do not collude, and AES is not broken"};
  profile.work = linear::work_of(profile);
  return profile;
}

}  // namespace
}  // namespace dpf

SchemeType dpf_type() {
  return {.name = "dpf",
          .summary = "chor's scan, from a query of a few hundred bytes",
          .source = "Boyle, Gilboa and Ishai, 2016",
          .servers = "2",
          .security = "127 bits (AES), unless the two servers collude",
          .describe = dpf::describe,
          .make_client = dpf::make_client};
}

}  // namespace octopir
