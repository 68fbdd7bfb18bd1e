#include "kernels/scan/gpu.hpp"

#include "kernels/probe/resident.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint64_t;
using std::uint8_t;

/// Several waves of blocks, so that the last, which is not full, counts for little.
constexpr uint64_t kBlocksPerMultiprocessor = 32;

uint64_t bits_of(Field field) { return field == Field::gf2 ? 1 : 8; }

struct Shape {
  Field field;
  uint64_t rows, row_bytes, batch, first_factor;
};

// Every instance of both kernels, round the edges of a word (64 rows), a block's rows (256), a
// strip (128 or 512 bytes) and a group of planes.
constexpr Shape kShapes[] = {
    {Field::gf2, 1, 1, 1, 0},       {Field::gf2, 600, 17, 1, 69}, {Field::gf2, 33, 513, 2, 31},
    {Field::gf2, 64, 16, 3, 64},    {Field::gf2, 65, 40, 9, 7},   {Field::gf2, 20, 129, 17, 60},
    {Field::gf256, 257, 33, 1, 3},  {Field::gf256, 600, 5, 5, 1}, {Field::gf256, 9, 130, 17, 0},
    {Field::gf256, 70, 17, 33, 62}, {Field::gf256, 130, 3, 63, 0}};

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
      row_bytes_(row_bytes),
      sums_(device, batch * planes_each_ * pitch(row_bytes), "the batch's sums"),
      feeder_(device) {
  sums_.zero();
}

uint64_t Scan::working_bytes(Field field, uint64_t batch, uint64_t rows, uint64_t row_bytes) {
  const uint64_t planes = batch * bits_of(field);
  const uint64_t slab = std::min(planes * (rows / 8 + 16), Feeder::kMostSlabBytes + 16 * planes);
  return (planes + batch) * pitch(row_bytes) + 3 * slab;
}

void Scan::add(const ScanTile& tile) {
  const uint64_t planes = batch_ * planes_each_;
  const uint64_t slab_rows = 64 * std::max<uint64_t>(feeder_.slab_bytes() / 8 / planes, 1);
  std::vector<std::span<const uint8_t>> runs(batch_);
  for (uint64_t first = 0; first < tile.rows; first += slab_rows) {
    // The factors go up in whole words of 64, from the one that holds the slab's first.
    const uint64_t rows = std::min(slab_rows, tile.rows - first);
    const uint64_t first_bit = tile.first_factor % 64;
    const uint64_t words = (first_bit + rows + 63) / 64;
    for (uint64_t q = 0; q < batch_; ++q) {
      runs[q] = {tile.factors[q] + (tile.first_factor + first - first_bit) * planes_each_ / 8,
                 ((first_bit + rows) * planes_each_ + 7) / 8};
    }
    const uint8_t* factors = feeder_.send(runs, 8 * words * planes_each_);
    const DeviceBuffer<uint64_t> split(device_, planes_each_ > 1 ? planes * words : 0,
                                       "the batch's queries");
    if (planes_each_ > 1) split_planes(device_, factors, batch_, words, split.data());
    add(tile.bytes + first * pitch(row_bytes_), rows,
        {planes_each_ > 1 ? split.data() : reinterpret_cast<const uint64_t*>(factors), words,
         first_bit});
  }
}

void Scan::add(const uint8_t* bytes, uint64_t rows, const PlaneBits& factors) {
  if (rows == 0) return;
  scan_planes(device_,
              {bytes, rows, pitch(row_bytes_), factors, batch_ * planes_each_, sums_.data()},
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
