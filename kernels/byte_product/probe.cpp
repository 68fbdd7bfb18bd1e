#include "kernels/byte_product/probe.hpp"

#include <omp.h>

#include <cstring>

#include "kernels/probe/resident.hpp"
#include "kernels/read/read.hpp"

namespace octopir::kernels {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr const char* kName = "byte product";

struct Shape {
  uint64_t rows, columns, vectors;
  uint32_t every_factor = 0;  ///< if not 0; every byte is then 255
};

// Round the edges of a strip (16 to 64 columns), a panel (1024, or 65,536 between the vectors), the
// streams (4 rows), a packed block (128 rows) and the factors' halves.
constexpr Shape kShapes[] = {{0, 5, 1},
                             {1, 1, 1},
                             {3, 63, 2},
                             {4, 64, 3},
                             {5, 65, 7},
                             {9, 131, 15},
                             {3, 65700, 1},
                             {6, 22000, 3},
                             {2400, 3, 2},
                             {1, 1, 16},
                             {127, 31, 16},
                             {128, 64, 17},
                             {129, 97, 16},
                             {3, 2100, 19},
                             {300, 70, 1, ~0U},
                             {300, 70, 16, ~0U},
                             {260, 64, 16, 0x80008000},
                             {260, 64, 16, 0x7FFF7FFF}};

/// The sums start as noise, with gaps between the vectors that must stay as they are.
bool agrees(const ByteProductVariant& variant, const Shape& shape) {
  std::vector<std::uint8_t> bytes = seeded_bytes(1 + shape.rows * shape.columns, 1);
  std::vector<uint32_t> factors = seeded_words(shape.vectors * shape.rows, 2);
  if (shape.every_factor != 0) {
    std::ranges::fill(bytes, 255);
    std::ranges::fill(factors, shape.every_factor);
  }
  const uint64_t stride = shape.columns + 3;
  std::vector<uint32_t> sums = seeded_words(shape.vectors * stride, 3);
  std::vector<uint32_t> expected = sums;
  const ByteMatrix matrix{bytes.data() + 1, shape.rows, shape.columns};
  byte_product_ref(matrix, {factors.data(), shape.rows, expected.data(), stride, shape.vectors});
  byte_product(matrix, {factors.data(), shape.rows, sums.data(), stride, shape.vectors}, variant);
  return sums == expected;
}

std::vector<Check> check_all() {
  std::vector<Check> checks;
  for (const ByteProductVariant& variant : byte_product_variants()) {
    checks.push_back(usable(variant.needs) ? check_byte_product(variant)
                                           : Check{kName, std::string(variant.name)});
  }
  return checks;
}

Measurement measure_shape(const ByteMatrix& matrix, uint64_t vectors, int repeats) {
  const ByteProductVariant& variant = byte_product_variant();
  const std::vector<uint32_t> factors = seeded_words(vectors * matrix.rows, 2);
  std::vector<uint32_t> sums(vectors * matrix.columns);
  const uint64_t products = vectors * matrix.rows * matrix.columns;
  const auto multiply = [&] {
    byte_product(matrix, {factors.data(), matrix.rows, sums.data(), matrix.columns, vectors});
  };
  const auto bound = [&] {
    if (vectors == 1) {
      stream_read(matrix.bytes, products);
    } else {
#pragma omp parallel
      variant.spin(products / static_cast<uint64_t>(omp_get_num_threads()));
    }
  };
  const PairedSeconds seconds = time_in_turn(repeats, multiply, bound);
  return {kName,
          std::string(variant.name),
          std::to_string(matrix.columns >> 10) + " KiB rows, batch " + std::to_string(vectors),
          "B/s",
          static_cast<double>(products) / seconds.kernel,
          static_cast<double>(products) / seconds.baseline,
          vectors == 1 ? "read bandwidth" : "products in registers"};
}

std::vector<Measurement> measure_all(const BenchSize& size) {
  constexpr uint64_t kColumns = 16 << 10;
  const ResidentBytes bytes(size.bytes);
  const uint64_t rows = size.bytes / kColumns;
  return {measure_shape({bytes.data(), rows, kColumns}, 1, size.repeats),
          measure_shape({bytes.data(), (rows + 7) / 8, kColumns}, 64, size.repeats)};
}

}  // namespace

std::vector<uint32_t> seeded_words(uint64_t count, uint64_t seed) {
  std::vector<uint32_t> words(count);
  if (count > 0) std::memcpy(words.data(), seeded_bytes(4 * count, seed).data(), 4 * count);
  return words;
}

Check check_byte_product(const ByteProductVariant& variant) {
  Check check{kName, std::string(variant.name)};
  for (const Shape& shape : kShapes) {
    ++check.cases;
    if (agrees(variant, shape)) continue;
    check.failure = "seeds 1 to 3, " + std::to_string(shape.rows) + " rows of " +
                    std::to_string(shape.columns) + " bytes, " + std::to_string(shape.vectors) +
                    " vectors";
    break;
  }
  return check;
}

Probe byte_product_probe() { return {"byte_product", check_all, measure_all}; }

}  // namespace octopir::kernels
