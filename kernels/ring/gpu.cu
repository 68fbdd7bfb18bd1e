#include "kernels/ring/transform.cuh"
#include "kernels/runtime/cuda/rounding.hpp"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kQuad = 4;  // the columns in a word of a row

/// Node k of the tree of butterflies has the root to the power of k with its bits reversed.
__global__ void twiddles_of(WideRing wide, uint32_t root, uint32_t inverse_root) {
  const Arithmetic ring(wide);
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  uint32_t square = i < ring.d() ? root : inverse_root;
  uint32_t power = ring.times(ring.radix, 1);
  for (uint32_t rest = ring.reversed(i); rest != 0; rest /= 2) {
    if (rest % 2 != 0) power = ring.times(power, square);
    square = ring.times(square, square);
  }
  ring.twiddles[i] = power;
}

/// A block takes four columns. Its neighbours read the rest of each sector, and share it in L2.
__global__ void __launch_bounds__(kMostRingThreads)
    columns_times(WideRing wide, ColumnProduct product) {
  const Arithmetic ring(wide);
  const uint32_t d = ring.d();
  uint32_t* const words = dynamic_shared<uint32_t>();
  uint32_t* const sums = words + kQuad * d;  // divided by 2^32
  const uint64_t column = uint64_t{blockIdx.x} * kQuad;
  together(kQuad * d, [&](uint32_t i) { sums[i] = 0; });
  for (uint64_t first = 0; first < product.lead + product.rows; first += d) {
    together(d, [&](uint32_t i) {
      const uint64_t row = first + i - product.lead;  // wraps before the first
      const uint32_t quad = row < product.rows ? __ldg(reinterpret_cast<const uint32_t*>(
                                                     product.bytes + row * product.pitch + column))
                                               : 0;
      for (uint32_t c = 0; c < kQuad; ++c) words[c * d + i] = quad >> 8 * c & 0xFF;
    });
    ring.forward(words, kQuad);
    together(kQuad * d, [&](uint32_t i) {
      sums[i] =
          ring.add(sums[i], ring.times(words[i], __ldg(product.factors + first + (i & (d - 1)))));
    });
  }
  uint32_t* const out = product.sums + column * d;
  together(min(product.columns - column, uint64_t{kQuad}) * d,
           [&](uint32_t i) { out[i] = ring.add(out[i], ring.times(sums[i], ring.radix)); });
}

__device__ std::uint16_t rounded(uint32_t word) { return (word + (1U << 15)) >> 16; }

__global__ void round_each(const uint32_t* words, uint64_t count, std::uint16_t* out) {
  const uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = rounded(words[i]);
}

__global__ void __launch_bounds__(kMostRingThreads)
    round_spectra(WideRing wide, const uint32_t* spectra, std::uint16_t* out) {
  const Arithmetic ring(wide);
  uint32_t* const words = dynamic_shared<uint32_t>();
  const uint64_t first = uint64_t{blockIdx.x} * ring.d();
  together(ring.d(),
           [&](uint32_t i) { words[i] = ring.times(spectra[first + i], ring.one_over_d); });
  ring.backward(words);
  together(ring.d(), [&](uint32_t i) { out[first + i] = rounded(ring.scaled(words[i])); });
}

}  // namespace

void fill_twiddles(Device& device, const WideRing& ring, uint32_t root, uint32_t inverse_root) {
  launch(device, "fill_twiddles", twiddles_of, {2 * ring.d() / 256, 256}, ring, root, inverse_root);
}

void multiply_columns(Device& device, const WideRing& ring, const ColumnProduct& product) {
  launch(device, "multiply_columns", columns_times,
         ring_grid(ring, ceil_div(product.columns, kQuad), 2 * kQuad), ring, product);
}

void round_words(Device& device, const uint32_t* words, uint64_t count, std::uint16_t* out) {
  launch(device, "round_words", round_each, {ceil_div(count, 256), 256}, words, count, out);
}

void round_coefficients(Device& device, const WideRing& ring, const uint32_t* spectra,
                        uint64_t count, std::uint16_t* out) {
  launch(device, "round_coefficients", round_spectra, ring_grid(ring, count, 1), ring, spectra,
         out);
}

}  // namespace octopir::kernels::cuda
