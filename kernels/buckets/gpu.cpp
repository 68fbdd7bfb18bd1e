#include "kernels/buckets/gpu.hpp"

#include "kernels/buckets/cases.hpp"
#include "kernels/buckets/gpu_kernels.hpp"

namespace octopir::kernels::cuda {

using std::uint8_t;

void add_to_buckets(Device& device, const BucketTile& tile, uint8_t* sums) {
  if (tile.terms.empty()) return;
  const DeviceBuffer<BucketTerm> terms(device, tile.terms, "the batch's queries");
  scan_buckets(device,
               {tile.bytes, tile.pitch, terms.data(), terms.size() / tile.buckets, tile.buckets,
                tile.row_bytes, sums},
               tile.field == Field::gf2 ? 1 : 8);
}

std::vector<Check> check_buckets(Device& device) {
  const auto add = [&](BucketTile tile, std::span<const uint8_t> rows, std::vector<uint8_t>& sums) {
    const DeviceBuffer<uint8_t> rows_there(device, rows, "a self-check");
    const DeviceBuffer<uint8_t> sums_there(device, sums, "a self-check");
    tile.bytes = rows_there.data();
    add_to_buckets(device, tile, sums_there.data());
    sums_there.download(sums);
  };
  return {check_buckets_with(Field::gf2, "cuda", 16, add),
          check_buckets_with(Field::gf256, "cuda", 16, add)};
}

}  // namespace octopir::kernels::cuda
