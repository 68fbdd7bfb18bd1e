#include "schemes/inspire/device/packing.hpp"

#include "kernels/ring/gpu_packing.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/server/prepare.hpp"

namespace octopir::inspire {
namespace {

namespace cuda = kernels::cuda;

static_assert(kDigits == cuda::kPackingDigits &&
              PreparedRing::kEntryOffset == cuda::kPackingEntryOffset);

cuda::Packing packing_of(const cuda::WideRing& ring, u64 rings) {
  return {ring, kTurn.power, kBase, kPlaces.front(), kMaskBits, rings};
}

DeviceBuffer<u32> switch_masks(Device& device, const lwe::Ring& ring) {
  const u64 d = ring.dimension();
  std::vector<u32> masks(2 * kDigits * d);
  for (u64 i = 0; i < 2 * kDigits; ++i) {
    ring.expand(lwe::Words(masks).subspan(i * d, d), (i < kDigits ? kTurn : kFlip).use,
                i % kDigits);
  }
  return {device, masks, "the switches' masks"};
}

/// Each vector's polynomials for both switches.
DeviceBuffer<u32> key_polynomials(Device& device, const lwe::Vectors& vectors) {
  const u64 size = 2 * kDigits * vectors.grid.dimension;
  std::vector<ByteView> runs;
  for (const u32* words : vectors.locate({vectors.grid.rows, vectors.grid.rows + size})) {
    runs.emplace_back(reinterpret_cast<const u8*>(words), 4 * size);
  }
  DeviceBuffer<u32> keys(device, runs.size() * size, "the batch's queries");
  device.staging().upload(keys.data(), runs, 4 * size);
  return keys;
}

}  // namespace

DeviceBuffer<u8> prepare_on(Device& device, const lwe::Ring& ring, DeviceBuffer<u8> hint) {
  const PreparedRing shape{ring.dimension()};
  const u64 square = shape.dimension * shape.dimension;
  const u64 rings = hint.size() / (4 * square);
  const cuda::DeviceRing device_ring(device, ring.ntt());
  const DeviceBuffer<u32> masks = switch_masks(device, ring);
  DeviceBuffer<u8> tables(device, rings * shape.bytes(), "the packing's tables");
  DeviceBuffer<u32> squares(device, std::min(rings, kRingsAtOnce) * kDigits * square,
                            "the packing's set-up");
  DeviceBuffer<u32> entry_bits(device, 1, "the packing's set-up");
  entry_bits.zero();
  for (u64 r = 0; r < rings; r += kRingsAtOnce) {
    squares.zero();
    prepare_tables(device, packing_of(device_ring, std::min(kRingsAtOnce, rings - r)),
                   {lwe::words_on(hint) + r * square, masks.data(), squares.data(),
                    tables.data() + r * shape.bytes(), entry_bits.data()});
  }
  expect_short_entries(entry_bits.download().front());
  return tables;
}

void pack_on(Device& device, const lwe::Ring& ring, const lwe::Vectors& vectors, ByteView prepared,
             const u8* resident, DeviceBuffer<u8>& sums) {
  const u64 d = ring.dimension();
  const PreparedRing shape{d};
  const u64 rings = prepared.size() / shape.bytes();
  const u64 count = vectors.count();
  const u64 pieces = vectors.grid.pieces;
  if (sums.size() != 4 * rings * count * d) throw std::logic_error("these rings were not prepared");
  if (rings == 0) return;

  const cuda::DeviceRing device_ring(device, ring.ntt());
  const DeviceBuffer<u32> words = key_polynomials(device, vectors);
  DeviceBuffer<u32> turn_sums(device, count, "the packing's sums");
  turn_sums.zero();
  const cuda::PackingKeys keys{words.data(), turn_sums.data(), count, pieces};
  open_keys(device, packing_of(device_ring, rings), keys);

  const u64 step = resident != nullptr ? rings : std::min(rings, kRingsAtOnce);
  DeviceBuffer<u32> products(device, step * count * 2 * d, "the packing's sums");
  cuda::Feeder feeder(device);
  for (u64 r = 0; r < rings; r += step) {
    const u64 some = std::min(step, rings - r);
    const ByteView on_host = prepared.subspan(r * shape.bytes(), some * shape.bytes());
    const u8* const tables =
        resident != nullptr ? resident : feeder.send({&on_host, 1}, on_host.size());
    products.zero();
    cuda::byte_product(device, shape.matrix(tables),
                       {words.data(), 2 * kDigits * d, products.data(), 2 * d, count},
                       {some, shape.bytes(), count * 2 * d});
    finish_packing(
        device, packing_of(device_ring, some), keys,
        {tables, products.data(), lwe::words_on(sums) + r * pieces * d, rings * pieces * d});
  }
}

}  // namespace octopir::inspire
