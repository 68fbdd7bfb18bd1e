#include "kernels/byte_product/gpu.hpp"

#include "kernels/byte_product/probe.hpp"
#include "kernels/probe/resident.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

/// Several waves, so that the last, which is not full, counts for little.
constexpr uint64_t kBlocksPerMultiprocessor = 32;

struct Shape {
  uint64_t rows, columns, vectors;
  uint64_t matrices = 1;
  bool ones = false;  ///< every bit of the bytes and of the factors
};

// Every instance of the kernel, round the edges of a chunk (16 columns), a warp (64), a strip (128
// to 512), a step (32 rows), the stages (3 to 5 steps), a block's fewest rows (1024) and a group.
constexpr Shape kShapes[] = {{0, 5, 1},     {1, 1, 1},       {31, 17, 2},          {33, 513, 3, 2},
                             {1057, 15, 1}, {32, 65, 8},     {130, 16, 9},         {5, 257, 17},
                             {193, 3, 33},  {9, 129, 65, 2}, {300, 70, 1, 1, true}};

/// The sums start as noise, with gaps between the vectors that must stay as they are.
bool matches_reference(Device& device, const Shape& shape) {
  const uint64_t pitch = (shape.columns + 15) / 16 * 16;
  const uint64_t stride = shape.columns + 3;
  const MatrixStack stack{shape.matrices, shape.rows * pitch + 16, shape.vectors * stride + 1};
  std::vector<uint8_t> bytes = seeded_bytes(stack.count * stack.byte_stride, 1);
  std::vector<uint32_t> words = seeded_words(shape.vectors * (shape.rows + 1), 2);
  std::vector<uint32_t> expected = seeded_words(stack.count * stack.sum_stride, 3);
  if (shape.ones) {
    std::ranges::fill(bytes, 0xFF);
    std::ranges::fill(words, ~0U);
  }
  const DeviceBuffer<uint8_t> matrices(device, bytes, "a self-check");
  const DeviceBuffer<uint32_t> factors(device, words, "a self-check");
  const DeviceBuffer<uint32_t> sums(device, expected, "a self-check");
  byte_product(device, {matrices.data(), shape.rows, shape.columns, pitch},
               {factors.data(), shape.rows + 1, sums.data(), stride, shape.vectors}, stack);
  for (uint64_t m = 0; m < stack.count; ++m) {
    byte_product_ref(
        {&bytes[m * stack.byte_stride], shape.rows, shape.columns, pitch},
        {words.data(), shape.rows + 1, &expected[m * stack.sum_stride], stride, shape.vectors});
  }
  return sums.download() == expected;
}

}  // namespace

void byte_product(Device& device, const ByteMatrix& matrix, const ProductVectors& vectors,
                  const MatrixStack& stack) {
  if (matrix.rows == 0 || matrix.columns == 0 || stack.count == 0) return;
  LimbPlanes planes{nullptr, matrix.rows, vectors.count};
  const DeviceBuffer<uint64_t> limbs(device, planes.size(), "the batch's queries");
  planes.limbs = limbs.data();
  split_limbs(device, vectors.factors, vectors.factor_stride, planes);
  multiply_limbs(device,
                 {planes, matrix.bytes, matrix.columns, matrix.stride, vectors.sums,
                  vectors.sum_stride, stack},
                 kBlocksPerMultiprocessor * device.properties().multiprocessors);
}

void byte_product(Device& device, Feeder& feeder, const ByteMatrix& matrix,
                  std::span<const uint32_t* const> factors, uint32_t* sums, uint64_t sum_stride) {
  const uint64_t slab_rows =
      kStepRows * std::max<uint64_t>(feeder.slab_bytes() / (4 * kStepRows) / factors.size(), 1);
  std::vector<std::span<const uint8_t>> runs(factors.size());
  for (uint64_t first = 0; first < matrix.rows; first += slab_rows) {
    const uint64_t rows = std::min(slab_rows, matrix.rows - first);
    for (uint64_t v = 0; v < runs.size(); ++v) {
      runs[v] = {reinterpret_cast<const uint8_t*>(factors[v] + first), 4 * rows};
    }
    const auto* slab = reinterpret_cast<const uint32_t*>(feeder.send(runs, 4 * rows));
    byte_product(device,
                 {matrix.bytes + first * matrix.stride, rows, matrix.columns, matrix.stride},
                 {slab, rows, sums, sum_stride, factors.size()});
  }
}

std::string byte_product_name(uint64_t vectors) {
  return "cuda_tensor_" + std::to_string(2 * LimbPlanes{nullptr, 0, vectors}.pairs_at_once());
}

std::vector<Check> check_byte_product(Device& device) {
  Check product{"byte product", "cuda"};
  for (const Shape& shape : kShapes) {
    ++product.cases;
    if (!product.failure.empty() || matches_reference(device, shape)) continue;
    product.failure = "seeds 1 to 3, " + std::to_string(shape.rows) + " rows of " +
                      std::to_string(shape.columns) + " bytes, " + std::to_string(shape.vectors) +
                      " vectors";
  }
  return {product};
}

}  // namespace octopir::kernels::cuda
