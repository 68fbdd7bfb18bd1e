#include "schemes/batch_code/code.hpp"

#include "schemes/batches.hpp"
#include "schemes/dpf/keys.hpp"
#include "schemes/linear/work.hpp"

namespace octopir {
namespace batch_code {
namespace {

/// The width at which `size` cells fail to get a bucket each with probability below 2^-40.
std::optional<u64> width_for(u64 size) {
  if (size == 64) return 104;
  if (size == 256) return 192;
  return std::nullopt;
}

/// A bucket is much smaller than the database, so shorter rows suit it. They are halved while that
/// saves traffic and leaves them long enough to scan at full speed.
Code with_shorter_cells(const Code& code) {
  const linear::Matrix& cells = code.cells;
  if (cells.blocks_per_row % 2 != 0 || code.cell_bytes() % 32 != 0 ||
      code.cell_bytes() < 8 * kKiB) {
    return code;
  }
  const Blocks blocks{cells.rows * cells.blocks_per_row, cells.block_bytes};
  const Code halved{code.scheme,
                    {blocks, cells.blocks_per_row / 2, cells.field},
                    2 * code.cells_per_row,
                    code.width};
  const auto traffic = [](const Code& c) { return c.bucket_query_bytes() + c.cell_bytes(); };
  return traffic(halved) < traffic(code) ? with_shorter_cells(halved) : code;
}

/// That of a query to each bucket.
Work work_of(const Code& code, u64 servers) {
  const Work each = linear::work_of({.servers = servers,
                                     .query_bytes = code.bucket_query_bytes(),
                                     .reply_bytes = code.cell_bytes(),
                                     .stages = {{code.stripes(), code.cell_bytes()}}});
  const double buckets = real(code.buckets());
  return {.query = buckets * each.query,
          .scan = buckets * each.scan,
          .repeated = buckets * each.repeated,
          .decode = buckets * each.decode};
}

}  // namespace

u64 Code::bucket_query_bytes() const {
  if (scheme == "dpf") return dpf::key_bytes(dpf::depth_for(stripes()));
  return cells.field == kernels::Field::gf2 ? ceil_div(stripes(), 8) : stripes();
}

// Fisher and Yates's shuffle, once for each table. Turning the stripes round would be cheaper, but
// then runs of neighbouring cells would collide together, far too often.
Bytes Code::deal(const Seed& seed, u64 stripe) const {
  std::vector<u32> words(buckets());
  const ByteSpan random(reinterpret_cast<u8*>(words.data()), words.size() * sizeof(u32));
  Keystream(seed).fill(stripe * random.size(), random);
  Bytes columns(buckets());
  for (u64 first = 0; first < buckets(); first += width) {
    for (u64 i = 0; i < width; ++i) {
      columns[first + i] = static_cast<u8>(i);
      std::swap(columns[first + i], columns[first + (words[first + i] * (i + 1) >> 32)]);
    }
  }
  return columns;
}

}  // namespace batch_code

std::optional<Profile> coded_profile(const Profile& base, u64 size) {
  const auto* matrix = std::any_cast<linear::Matrix>(&base.geometry);
  const std::optional<u64> width = batch_code::width_for(size);
  if (matrix == nullptr || !width) return std::nullopt;
  const batch_code::Code code = batch_code::with_shorter_cells({base.name, *matrix, 1, *width});
  if (code.cells.rows <= code.buckets()) return std::nullopt;

  Profile profile = base;
  profile.selectors = {};
  profile.name = batch_code::kName;
  profile.parameters = {{"scheme", base.name},
                        {"size", size},
                        {"buckets", code.buckets()},
                        {"stripes", code.stripes()},
                        {"cell_bytes", code.cell_bytes()}};
  profile.blocks_per_query = size;
  profile.query_bytes = sizeof(batch_code::Seed) + code.buckets() * code.bucket_query_bytes();
  profile.reply_bytes = code.buckets() * code.cell_bytes();
  profile.costs.clear();
  profile.work = batch_code::work_of(code, base.servers);
  profile.geometry = code;
  return profile;
}

}  // namespace octopir
