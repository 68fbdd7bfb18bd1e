#include "kernels/byte_product/gpu.hpp"

#include "kernels/byte_product/probe.hpp"
#include "kernels/probe/resident.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

/// Several waves, so that the last, which is not full, counts for little.
constexpr uint64_t kWarpsPerMultiprocessor = 128;

struct Shape {
  uint64_t rows, columns, vectors;
  bool ones = false;  ///< every bit of the bytes and of the factors
};

// Every instance of the kernel, round the edges of a lane's rows (8) and columns (16), a step (32),
// a strip (128), a warp's fewest rows (256) and a group of vectors.
constexpr Shape kShapes[] = {{0, 5, 1},    {1, 1, 1},    {31, 17, 2},
                             {33, 129, 3}, {9, 128, 4},  {257, 15, 5},
                             {32, 16, 8},  {5, 131, 17}, {300, 70, 1, true}};

/// The sums start as noise, with gaps between the vectors that must stay as they are.
bool matches_reference(Device& device, const Shape& shape) {
  const uint64_t pitch = (shape.columns + 15) / 16 * 16;
  const uint64_t stride = shape.columns + 3;
  std::vector<uint8_t> bytes = seeded_bytes(shape.rows * pitch, 1);
  std::vector<uint32_t> factors = seeded_words(shape.vectors * shape.rows, 2);
  std::vector<uint32_t> expected = seeded_words(shape.vectors * stride, 3);
  if (shape.ones) {
    std::ranges::fill(bytes, 0xFF);
    std::ranges::fill(factors, ~0U);
  }
  const DeviceBuffer<uint8_t> matrix(device, bytes, "a self-check");
  const DeviceBuffer<uint32_t> sums(device, expected, "a self-check");
  ByteProduct(device, factors, shape.vectors)
      .add({matrix.data(), shape.rows, shape.columns, pitch}, sums.data(), stride);
  byte_product_ref({bytes.data(), shape.rows, shape.columns, pitch},
                   {factors.data(), shape.rows, expected.data(), stride, shape.vectors});
  return sums.download() == expected;
}

bool widens(Device& device) {
  constexpr uint64_t kOuter = 2, kVectors = 3, kRuns = 4, kRun = 13;
  const std::vector<uint32_t> words = seeded_words(kOuter * kVectors * kRuns * kRun, 4);
  std::vector<uint64_t> expected;
  for (uint64_t run = 0; run < kOuter * kRuns; ++run) {
    for (uint64_t v = 0; v < kVectors; ++v) {
      const uint32_t* first = &words[((run / kRuns * kVectors + v) * kRuns + run % kRuns) * kRun];
      expected.insert(expected.end(), first, first + kRun);
    }
  }
  const DeviceBuffer<uint32_t> from(device, words, "a self-check");
  const DeviceBuffer<uint64_t> to(device, words.size(), "a self-check");
  widen_by_runs(device, from.data(), kOuter, kVectors, kRuns, kRun, to.data());
  return to.download() == expected;
}

}  // namespace

ByteProduct::ByteProduct(Device& device, std::span<const uint32_t> factors, uint64_t vectors)
    : device_(device),
      planes_{nullptr, factors.size() / vectors, vectors},
      limbs_(device, planes_.size(), "the batch's queries") {
  planes_.limbs = limbs_.data();
  const DeviceBuffer<uint32_t> words(device, factors, "the batch's queries");
  split_limbs(device, words.data(), planes_);
}

void ByteProduct::add(const ByteMatrix& matrix, uint32_t* sums, uint64_t sum_stride) const {
  if (matrix.rows != planes_.rows) throw std::logic_error("the factors are for another matrix");
  if (matrix.rows == 0 || matrix.columns == 0) return;
  multiply_limbs(device_, {planes_, matrix.bytes, matrix.columns, matrix.stride, sums, sum_stride},
                 kWarpsPerMultiprocessor * device_.properties().multiprocessors);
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
  return {product, {"widening of sums", "cuda", 1, widens(device) ? "" : "seed 4"}};
}

}  // namespace octopir::kernels::cuda
