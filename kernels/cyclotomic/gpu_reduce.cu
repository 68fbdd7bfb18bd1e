// What follows a product, on coefficients: the remainder by Phi_m, and the modulus switch.
#include "kernels/cyclotomic/prime.cuh"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kThreads = 256;

/// A power series in a block's shared memory, cut off at `length`, and zero from `live` on. The
/// whole block calls each function, which ends with a barrier.
struct Series {
  uint32_t* words;
  uint32_t prime;
  uint32_t length;
  uint32_t live;

  /// Times 1 + x^k or 1 - x^k. It goes downwards, so no word is read after it has changed.
  __device__ void multiply(uint32_t k, bool minus) {
    constexpr uint32_t kAtOnce = 4;
    live = min(live + k, length);
    for (int top = live; top > static_cast<int>(k); top -= kAtOnce * kThreads) {
      const auto place = [&](uint32_t j) -> int { return top - 1 - j * kThreads - threadIdx.x; };
      uint32_t below[kAtOnce];
#pragma unroll
      for (uint32_t j = 0; j < kAtOnce; ++j)
        below[j] = place(j) >= static_cast<int>(k) ? words[place(j) - k] : 0;
      __syncthreads();
#pragma unroll
      for (uint32_t j = 0; j < kAtOnce; ++j) {
        if (below[j] == 0) continue;
        words[place(j)] = folded(words[place(j)] + (minus ? prime - below[j] : below[j]), prime);
      }
    }
    __syncthreads();
  }

  /// Over 1 - x^k: a running sum down each of k columns.
  __device__ void divide(uint32_t k) {
    for (uint32_t column = threadIdx.x; column < k; column += kThreads) {
      uint32_t sum = 0;
      for (uint32_t i = column; i < length; i += k) words[i] = sum = folded(sum + words[i], prime);
    }
    __syncthreads();
  }

  /// A column for each thread needs a long k. So k is first doubled, while the series is short, by
  /// 1 / (1 - x^k) = (1 + x^k) / (1 - x^2k).
  __device__ void times_quotient(Binomials above, Binomials below) {
#pragma unroll
    for (const uint32_t k : above.degrees) {
      if (k != 0) multiply(k, true);
    }
#pragma unroll
    for (uint32_t& k : below.degrees) {
      for (; k != 0 && k < min(length, kThreads); k *= 2) multiply(k, false);
    }
#pragma unroll
    for (const uint32_t k : below.degrees) {
      if (k != 0 && k < length) divide(k);
    }
  }
};

/// Phi_m divides x^m - 1, which takes one fold. It is a palindrome, so the reversed top of what is
/// left, over Phi_m as a series, is the reversed quotient. Blocks are [prime][element].
template <bool kHalves>
__global__ void __launch_bounds__(kThreads) reduce(CyclotomicRing ring, Rows wide, Rows out) {
  const RingPrime& prime = ring.primes[blockIdx.y];
  const uint32_t p = prime.value;
  const uint32_t* from = wide.row(blockIdx.x, blockIdx.y);
  const auto coefficient = [&](uint32_t i) -> uint32_t {
    if (i >= wide.length) return 0;
    if (!kHalves) return from[i];
    const uint32_t x = from[i & (ring.half() - 1)];
    const uint32_t y = from[i | ring.half()];
    return folded(times(i < ring.half() ? x + y : x - y + p, prime.halves[i >> ring.half_bits], p),
                  p);
  };
  const auto cyclic = [&](uint32_t i) {
    return folded(coefficient(i) + coefficient(i + ring.order), p);
  };

  uint32_t* words = dynamic_shared<uint32_t>();
  const uint32_t excess = ring.order - ring.degree;
  for (uint32_t i = threadIdx.x; i < ring.degree; i += kThreads)
    words[i] = i < excess ? cyclic(ring.order - 1 - i) : 0;
  __syncthreads();
  Series{words, p, excess, excess}.times_quotient(ring.below, ring.above);

  for (uint32_t i = threadIdx.x; i < excess / 2; i += kThreads) {
    const uint32_t low = words[i];
    words[i] = words[excess - 1 - i];
    words[excess - 1 - i] = low;
  }
  __syncthreads();
  Series{words, p, ring.degree, excess}.times_quotient(ring.above, ring.below);

  uint32_t* to = out.row(blockIdx.x, blockIdx.y);
  for (uint32_t i = threadIdx.x; i < ring.degree; i += kThreads)
    to[i] = folded(cyclic(i) + p - words[i], p);
}

/// Dai, Doröz and Sunar, Algorithm 1. Blocks are [prime][element].
__global__ void divide_evenly(CyclotomicRing ring, Rows polynomials, Rows out) {
  const uint32_t p = ring.primes[blockIdx.y].value;
  const uint32_t divisor = ring.primes[out.primes].value;
  const Multiplier inverse = ring.primes[blockIdx.y].over_last[out.primes];
  const uint32_t* from = polynomials.row(blockIdx.x, blockIdx.y);
  const uint32_t* dropped = polynomials.row(blockIdx.x, out.primes);
  uint32_t* to = out.row(blockIdx.x, blockIdx.y);
  for (uint32_t i = threadIdx.x; i < ring.degree; i += blockDim.x) {
    const uint32_t rest = dropped[i];
    to[i] = folded(times(from[i] + (rest % 2 == 0 ? p : divisor) - rest, inverse, p), p);
  }
}

}  // namespace

void reduce_halves(Device& device, const CyclotomicRing& ring, Rows halves, Rows out) {
  launch(device, "reduce_halves", reduce<true>, {out.count, kThreads, 4 * ring.degree, out.primes},
         ring, halves, out);
}

void reduce_coefficients(Device& device, const CyclotomicRing& ring, Rows wide, Rows out) {
  launch(device, "reduce_coefficients", reduce<false>,
         {out.count, kThreads, 4 * ring.degree, out.primes}, ring, wide, out);
}

void switch_modulus(Device& device, const CyclotomicRing& ring, Rows polynomials, Rows out) {
  launch(device, "switch_modulus", divide_evenly, {out.count, kThreads, 0, out.primes}, ring,
         polynomials, out);
}

}  // namespace octopir::kernels::cuda
