#include "kernels/scan/gpu.hpp"

#include "kernels/probe/resident.hpp"
#include "kernels/scan/gpu_kernels.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint64_t;
using std::uint8_t;

/// Several waves of blocks, so that the last, which is not full, counts for little.
constexpr uint64_t kBlocksPerMultiprocessor = 32;

uint64_t bits_of(Field field) { return field == Field::gf2 ? 1 : 8; }

uint64_t padded_planes(uint64_t planes) {
  const uint64_t group = planes_at_once(planes);
  return (planes + group - 1) / group * group;
}

struct Shape {
  Field field;
  uint64_t rows, row_bytes, batch, first_factor;
};

// Every instance of both kernels, round the edges of a word (64 rows), a block's rows (256), a
// strip (128 or 512 bytes) and a group of planes.
constexpr Shape kShapes[] = {
    {Field::gf2, 1, 1, 1, 0},      {Field::gf2, 600, 17, 1, 69}, {Field::gf2, 33, 513, 2, 31},
    {Field::gf2, 64, 16, 3, 64},   {Field::gf2, 65, 40, 9, 7},   {Field::gf2, 20, 129, 17, 60},
    {Field::gf256, 257, 33, 1, 3}, {Field::gf256, 600, 5, 5, 1}, {Field::gf256, 9, 130, 17, 0}};

bool matches_reference(Device& device, const Shape& shape) {
  const uint64_t pitch = Scan::pitch(shape.row_bytes);
  const std::vector<uint8_t> bytes = seeded_bytes(shape.rows * pitch, 1);
  std::vector<std::vector<uint8_t>> queries;
  std::vector<const uint8_t*> factors;
  for (uint64_t q = 0; q < shape.batch; ++q) {
    const uint64_t bits = (shape.first_factor + shape.rows) * bits_of(shape.field);
    factors.push_back(queries.emplace_back(seeded_bytes((bits + 7) / 8, q + 2)).data());
  }
  std::vector<uint8_t> expected;
  for (const auto& sum :
       scan_ref(shape.field, pitch, {bytes.data(), shape.rows, factors, shape.first_factor})) {
    std::copy_n(sum.begin(), shape.row_bytes, std::back_inserter(expected));
  }

  const DeviceBuffer<uint8_t> rows(device, bytes, "a self-check");
  Scan scan(device, shape.field, shape.batch, shape.row_bytes);
  scan.add({rows.data(), shape.rows, factors, shape.first_factor});
  return scan.finish().download() == expected;
}

}  // namespace

Scan::Scan(Device& device, Field field, uint64_t batch, uint64_t row_bytes)
    : device_(device),
      planes_each_(bits_of(field)),
      batch_(batch),
      planes_(padded_planes(batch * planes_each_)),
      row_bytes_(row_bytes),
      sums_(device, planes_ * pitch(row_bytes), "the batch's sums") {
  sums_.zero();
}

void Scan::add(const ScanTile& tile) {
  if (tile.rows == 0) return;
  // The factors go up in whole words of 64, from the one that holds the tile's first.
  const uint64_t first_bit = tile.first_factor % 64;
  const uint64_t words = (first_bit + tile.rows + 63) / 64;
  const uint64_t skipped_bytes = (tile.first_factor - first_bit) * planes_each_ / 8;
  const uint64_t used_bytes = ((first_bit + tile.rows) * planes_each_ + 7) / 8;
  std::vector<uint64_t> factors(planes_ * words);
  for (uint64_t q = 0; q < batch_; ++q) {
    std::copy_n(tile.factors[q] + skipped_bytes, used_bytes,
                reinterpret_cast<uint8_t*>(&factors[q * planes_each_ * words]));
  }
  DeviceBuffer<uint64_t> bits(device_, factors, "the batch's queries");
  if (planes_each_ == 8) {
    DeviceBuffer<uint64_t> planes(device_, bits.size(), "the batch's queries");
    split_planes(device_, reinterpret_cast<const uint8_t*>(bits.data()), planes_ / 8, words,
                 planes.data());
    bits = std::move(planes);
  }
  scan_planes(device_,
              {tile.bytes, tile.rows, pitch(row_bytes_), bits.data(), words, first_bit, planes_,
               sums_.data()},
              kBlocksPerMultiprocessor * device_.properties().multiprocessors);
}

DeviceBuffer<uint8_t> Scan::finish() const {
  DeviceBuffer<uint8_t> out(device_, batch_ * row_bytes_, "the batch's replies");
  join_planes(device_, sums_.data(), pitch(row_bytes_), planes_each_, batch_, row_bytes_,
              out.data());
  return out;
}

std::string scan_name(Field field, uint64_t batch) {
  const uint64_t group = planes_at_once(batch * bits_of(field));
  return (group <= kMostDirectPlanes ? "cuda_direct_" : "cuda_tables_") + std::to_string(group);
}

std::vector<Check> check_scan(Device& device) {
  std::vector<Check> checks{{"XOR scan", "cuda"}, {"GF(2^8) scan", "cuda"}};
  for (const Shape& shape : kShapes) {
    Check& check = checks[shape.field == Field::gf2 ? 0 : 1];
    ++check.cases;
    if (!check.failure.empty() || matches_reference(device, shape)) continue;
    check.failure = "seed 1, " + std::to_string(shape.rows) + " rows of " +
                    std::to_string(shape.row_bytes) + " bytes, batch " +
                    std::to_string(shape.batch);
  }
  return checks;
}

}  // namespace octopir::kernels::cuda
