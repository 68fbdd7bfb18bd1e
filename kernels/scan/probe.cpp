#include "kernels/scan/probe.hpp"

#include "kernels/probe/resident.hpp"
#include "kernels/read/read.hpp"
#include "kernels/scan/scan.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;
using std::uint8_t;

struct Shape {
  uint64_t rows, row_bytes, batch;
  uint64_t first_factor = 0;
  int every_factor = -1;  ///< if not negative, the value of each byte of the factors

  std::string text() const {
    return std::to_string(rows) + " rows of " + std::to_string(row_bytes) + " bytes, batch " +
           std::to_string(batch) + ", from factor " + std::to_string(first_factor);
  }
};

// Round the edges of a block (4, 32 and 64 rows), a chunk (1024 or 8192 rows), a strip (128 bytes),
// a group (8 queries), a slice (256 queries) and a panel (32 KiB at most).
constexpr Shape kShapes[] = {
    {0, 5, 1},         {1, 1, 1},         {1, 128, 2, 7},  {3, 127, 3, 1},   {4, 129, 1, 8},
    {5, 256, 4},       {31, 130, 7, 3},   {32, 64, 8},     {33, 300, 9, 13}, {63, 17, 5, 2},
    {64, 128, 16},     {65, 257, 17, 63}, {1023, 3, 1, 5}, {1024, 2, 2},     {16500, 1, 9, 1021},
    {9, 20, 255},      {9, 130, 257, 6},  {3, 1025, 256},  {2, 32769, 1},    {70, 140, 9, 5, 0xFF},
    {70, 140, 1, 0, 0}};

/// Random factors for a shape, each query's in an allocation that ends with its last one.
struct Factors {
  Factors(Field field, const Shape& shape) {
    const uint64_t count = shape.first_factor + shape.rows;
    for (uint64_t q = 0; q < shape.batch; ++q) {
      auto& query =
          queries.emplace_back(seeded_bytes(field == Field::gf2 ? (count + 7) / 8 : count, q + 2));
      if (shape.every_factor >= 0) std::ranges::fill(query, shape.every_factor);
      starts.push_back(query.data());
    }
  }

  std::vector<std::vector<uint8_t>> queries;
  std::vector<const uint8_t*> starts;
};

std::string kernel_name(Field field) { return field == Field::gf2 ? "XOR scan" : "GF(2^8) scan"; }

void check_shape(Field field, const Shape& shape, std::vector<Check>& checks) {
  const std::vector<uint8_t> bytes = seeded_bytes(shape.rows * shape.row_bytes, 1);
  const Factors factors(field, shape);
  const ScanTile tile{bytes.data(), shape.rows, factors.starts, shape.first_factor};
  const RowSums expected = scan_ref(field, shape.row_bytes, tile);
  for (uint64_t v = 0; v < checks.size(); ++v) {
    const ScanVariant& variant = scan_variants()[v];
    if (variant.field != field || !usable(variant.needs) || !checks[v].failure.empty()) continue;
    ++checks[v].cases;
    if (scan_once(variant, shape.row_bytes, tile) != expected) {
      checks[v].failure = "seed 1, " + shape.text();
    }
  }
}

std::vector<Check> check_scan() {
  std::vector<Check> checks;
  for (const ScanVariant& variant : scan_variants()) {
    checks.push_back({kernel_name(variant.field), std::string(variant.name)});
  }
  for (const Field field : {Field::gf2, Field::gf256}) {
    for (const Shape& shape : kShapes) check_shape(field, shape, checks);
  }
  return checks;
}

Measurement measure_shape(Field field, uint64_t row_bytes, uint64_t batch,
                          const ResidentBytes& bytes, const BenchSize& size) {
  const Shape shape{size.bytes / row_bytes, row_bytes, batch};
  const Factors factors(field, shape);
  const ScanVariant& variant = scan_variant(field, batch);
  const auto scanned = static_cast<double>(shape.rows * row_bytes);
  const double answered = scanned * static_cast<double>(batch);
  const Peak& peak = *peak_of(variant.limit);
  const auto [seconds, reading, computing] = best_seconds(
      size.repeats,
      [&] {
        scan_once(variant, row_bytes, {bytes.data(), shape.rows, factors.starts});
      },
      [&] { stream_read(bytes.data(), shape.rows * row_bytes); },
      [&] { peak.run(answered * variant.limit_count); });

  // One XOR query reads only the rows that it selects. A batch reads them all, once.
  const bool halves = field == Field::gf2 && batch == 1;
  const double least_reading = halves ? reading / 2 : reading;
  const std::string read = halves ? "half a read" : "one read";
  return {kernel_name(field),
          std::string(variant.name),
          std::to_string(row_bytes >> 10) + " KiB rows, batch " + std::to_string(batch),
          "B/s",
          answered / seconds,
          answered / std::max(least_reading, computing),
          least_reading > computing ? read : "its " + std::string(peak.name) + " alone"};
}

std::vector<Measurement> measure_scan(const BenchSize& size) {
  const ResidentBytes bytes(size.bytes);
  return {measure_shape(Field::gf2, 4 << 10, 1, bytes, size),
          measure_shape(Field::gf2, 32 << 10, 1, bytes, size),
          measure_shape(Field::gf2, 32 << 10, 64, bytes, size),
          measure_shape(Field::gf256, 32 << 10, 1, bytes, size),
          measure_shape(Field::gf256, 32 << 10, 64, bytes, size)};
}

}  // namespace

Probe scan_probe() { return {"scan", check_scan, measure_scan}; }

}  // namespace octopir::kernels
