// A WideRing's arithmetic, and its transforms by a whole block in shared memory.
#pragma once

#include "kernels/ring/gpu_kernels.hpp"
#include "kernels/runtime/cuda/kernel.cuh"

namespace octopir::kernels::cuda {

inline constexpr uint32_t kMostRingThreads = 256;

/// Blocks with a thread for every eight points, and room for so many polynomials.
inline Grid ring_grid(const WideRing& ring, uint64_t blocks, uint32_t polynomials) {
  return {blocks, ring.d() / 8, 4 * polynomials * ring.d()};
}

/// The block's threads share the calls `body(i)`, and then wait for one another.
template <class Body>
__device__ void together(uint32_t count, Body body) {
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) body(i);
  __syncthreads();
}

struct Arithmetic : WideRing {
  __device__ explicit Arithmetic(const WideRing& ring) : WideRing(ring) {}

  __device__ uint32_t subtract(uint32_t a, uint32_t b) const { return a - b + (a < b ? prime : 0); }
  __device__ uint32_t add(uint32_t a, uint32_t b) const { return subtract(a, prime - b); }

  /// a b / 2^32: the product, if `b` is a multiplier.
  __device__ uint32_t times(uint32_t a, uint32_t b) const {
    const uint64_t whole = uint64_t{a} * b;
    return subtract(whole >> 32, __umulhi(static_cast<uint32_t>(whole) * reciprocal, prime));
  }

  /// The nearest multiple of prime / 2^width, modulo 2^32; and the way back from a word.
  __device__ uint32_t scaled(uint32_t a, uint32_t width = 32) const {
    return ((uint64_t{a} << width) + prime / 2) / prime;
  }
  __device__ uint32_t unscaled(uint32_t word) const {
    return (uint64_t{word} * prime + (1U << 31)) >> 32;
  }

  /// Point i of a spectrum is the value at psi^exponent(i). `point` is the inverse, modulo 2d.
  __device__ uint32_t reversed(uint32_t i) const { return __brev(i) >> (32 - bits); }
  __device__ uint32_t exponent(uint32_t i) const { return 2 * reversed(i) + 1; }
  __device__ uint32_t point(uint32_t power) const { return reversed(power / 2); }

  /// Of `count` polynomials end to end, which the whole block has finished writing.
  __device__ void forward(uint32_t* words, uint32_t count = 1) const {
    for (uint32_t level = bits; level-- > 0;) {
      butterflies(words, count, level, twiddles, [&](uint32_t& x, uint32_t& y, uint32_t twiddle) {
        const uint32_t product = times(y, twiddle);
        y = subtract(x, product);
        x = add(x, product);
      });
    }
  }

  /// Leaves d times the coefficients.
  __device__ void backward(uint32_t* words) const {
    for (uint32_t level = 0; level < bits; ++level) {
      butterflies(words, 1, level, twiddles + d(), [&](uint32_t& x, uint32_t& y, uint32_t twiddle) {
        const uint32_t difference = subtract(x, y);
        x = add(x, y);
        y = times(difference, twiddle);
      });
    }
  }

 private:
  /// Those that pair words 2^level apart.
  template <class Butterfly>
  __device__ void butterflies(uint32_t* words, uint32_t count, uint32_t level,
                              const uint32_t* table, Butterfly butterfly) const {
    const uint32_t nodes = d() / 2 >> level;
    together(count * d() / 2, [&](uint32_t i) {
      uint32_t* const pair = words + i + (i >> level << level);
      uint32_t x = pair[0];
      uint32_t y = pair[1U << level];
      butterfly(x, y, __ldg(table + nodes + (i >> level & (nodes - 1))));
      pair[0] = x;
      pair[1U << level] = y;
    });
  }
};

}  // namespace octopir::kernels::cuda
