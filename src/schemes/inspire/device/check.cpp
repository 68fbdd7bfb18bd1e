#include "kernels/probe/resident.hpp"
#include "schemes/inspire/device/packing.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/server/packer.hpp"
#include "schemes/inspire/server/prepare.hpp"

namespace octopir::inspire {

std::vector<kernels::Check> check_packing(Device& device) {
  constexpr u64 kD = 256;
  constexpr lwe::Grid kGrid{
      .block_bytes = 1, .dimension = kD, .rows = 1, .columns = kD, .pieces = 2};
  const lwe::Ring ring(kD);
  const PreparedRing shape{kD};

  Bytes hint = kernels::seeded_bytes(4 * kD * kD, 1);
  for (u32& word : lwe::words_of(hint)) word %= lwe::kQ;
  Bytes prepared(shape.bytes());
  prepare(ring, lwe::words_in(hint), prepared);
  const DeviceBuffer<u8> tables = prepare_on(device, ring, {device, hint, "a self-check"});

  const Query query{kernels::seeded_bytes(4 * kGrid.pieces * kFootprint.piece_words(kGrid), 2)};
  const lwe::Vectors vectors{kGrid, kFootprint, {&query, 1}};
  const Parts sums{kernels::seeded_bytes(4 * kGrid.pieces * kD, 3)};
  const Packer packer(vectors, prepared, {0, 1});
  const kernels::ByteMatrix matrix = shape.matrix(prepared.data());
  std::vector<u32> products(packer.ring_words());
  kernels::byte_product_ref(matrix, {packer.factors().data(), matrix.rows, products.data(),
                                     matrix.columns, vectors.count()});
  DeviceBuffer<u8> replies = to_device(device, sums);
  pack_on(device, ring, vectors, prepared, nullptr, replies);

  return {{"packing's tables", "cuda", 1, tables.download() == prepared ? "" : "seed 1"},
          {"packing", "cuda", 1,
           to_host(replies, 1) == packer.finish(sums, products) ? "" : "seeds 1 to 3"}};
}

}  // namespace octopir::inspire
