#include "schemes/lwe/device.hpp"

#include "kernels/bytes/gpu.hpp"
#include "schemes/lwe/server/hint.hpp"

namespace octopir::lwe {

DeviceScan::DeviceScan(Device& device, const Ring& ring, const Vectors& vectors)
    : device_(device),
      ring_(ring),
      vectors_(vectors),
      feeder_(device),
      sums_(device, 4 * vectors.count() * vectors.padded_columns(), "the batch's sums") {
  sums_.zero();
}

void DeviceScan::scan(const DeviceTile& tile) {
  kernels::cuda::byte_product(
      device_, feeder_, {tile.bytes, tile.rows.size(), vectors_.grid.columns, tile.pitch},
      vectors_.locate(tile.rows), words_on(sums_), vectors_.padded_columns());
}

/// From [query][piece][run] to [query][run][piece].
DeviceBuffer<u8> DeviceScan::finish_scan() {
  const u64 pieces = vectors_.grid.pieces;
  const u64 run = 4 * vectors_.run();
  const u64 row = 4 * vectors_.padded_columns();
  if (pieces == 1 || run == row) return std::move(sums_);
  DeviceBuffer<u8> parts(device_, sums_.size(), "the batch's sums");
  kernels::cuda::copy_runs(device_,
                           {.from = sums_.data(),
                            .to = parts.data(),
                            .run_bytes = run,
                            .axes = {{row / run, run, pieces * run},
                                     {pieces, row, run},
                                     {vectors_.batch.size(), pieces * row, pieces * row}}});
  sums_ = {};
  return parts;
}

DeviceHintSums::DeviceHintSums(Device& device, const Ring& ring, const Grid& grid,
                               const Footprint& footprint)
    : device_(device),
      ring_(ring),
      device_ring_(device, ring.ntt()),
      columns_(grid.columns),
      sums_(device, 4 * grid.dimension * footprint.padded_columns(grid), "the hint's sums") {
  sums_.zero();
}

void DeviceHintSums::scan(const DeviceTile& tile) {
  const DeviceBuffer<u32> matrix(device_, public_matrix(ring_, tile.rows), "the public matrix");
  multiply_columns(device_, device_ring_,
                   {tile.bytes, tile.rows.size(), columns_, tile.pitch,
                    tile.rows.begin % ring_.dimension(), matrix.data(), words_on(sums_)});
}

void DeviceHintSums::combine(u64 /*stage*/, u64 /*query*/, ByteView from, ByteSpan into) const {
  ring_.add(words_of(into), words_in(into), words_in(from));
}

u64 first_stage_bytes(const Grid& grid, const Footprint& footprint, u64 batch, u64 rows) {
  const u64 row = 4 * footprint.padded_columns(grid);
  if (batch == 0) return row * grid.dimension + 4 * (rows + 4 * grid.dimension);
  const u64 vectors = batch * grid.pieces;
  const u64 slab =
      std::min(4 * vectors * rows, kernels::cuda::Feeder::kMostSlabBytes) + 256 * vectors;
  return 2 * vectors * row + 4 * slab;  // two slabs, and one's limbs with their padding
}

}  // namespace octopir::lwe
