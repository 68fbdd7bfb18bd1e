// The transform of kernels/ntt/ntt.hpp, for polynomials that fill at most half of it. The root's
// butterflies then only copy, so each half is one block's work, in up to 64 KiB of shared memory.
// A thread takes 16 words through four levels at a time, with Harvey's lazy butterflies.
#include "kernels/cyclotomic/prime.cuh"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kMostThreads = 512;
constexpr uint32_t kPassBits = 4;

/// Where word i lives, so that a warp meets 32 banks at strides of 1, 16 and 256 alike.
__device__ uint32_t slot(uint32_t i) { return i ^ (i >> 4 & 31); }

/// This block's half of one prime's transform. Blocks are [prime][element][half].
template <bool kForward>
struct Half {
  uint32_t* words = dynamic_shared<uint32_t>();
  uint32_t bits;
  uint32_t prime;
  const Multiplier* twiddles;

  __device__ explicit Half(const CyclotomicRing& ring)
      : bits(ring.half_bits),
        prime(ring.primes[blockIdx.y].value),
        twiddles((kForward ? ring.forward : ring.inverse) + blockIdx.y * ring.points()) {}

  __device__ static uint32_t element() { return blockIdx.x / 2; }
  __device__ uint32_t* in(Rows rows, uint64_t i) const {
    return rows.row(i, blockIdx.y) + (blockIdx.x % 2 << bits);
  }

  /// Words stay below four times the prime going forward, and below twice it going back.
  __device__ void butterfly(uint32_t& x, uint32_t& y, Multiplier twiddle) const {
    if (kForward) {
      const uint32_t base = folded(x, 2 * prime);
      const uint32_t product = times(y, twiddle, prime);
      x = base + product;
      y = base - product + 2 * prime;
    } else {
      const uint32_t difference = x - y + 2 * prime;
      x = folded(x + y, 2 * prime);
      y = times(difference, twiddle, prime);
    }
  }

  /// The kBits levels whose butterflies pair words 2^low or more apart.
  template <uint32_t kBits>
  __device__ void pass(uint32_t low) const {
    constexpr uint32_t kWords = 1U << kBits;
    for (uint32_t task = threadIdx.x; task < 1U << (bits - kBits); task += blockDim.x) {
      const uint32_t first = (task >> low << (low + kBits)) + task % (1U << low);
      const uint32_t node = ((2 + blockIdx.x % 2) << (bits - kBits - low)) + (task >> low);
      uint32_t a[kWords];
#pragma unroll
      for (uint32_t k = 0; k < kWords; ++k) a[k] = words[slot(first + (k << low))];
#pragma unroll
      for (uint32_t step = 0; step < kBits; ++step) {
        const uint32_t level = kForward ? step : kBits - 1 - step;
        const uint32_t gap = kWords / 2 >> level;
#pragma unroll
        for (uint32_t k = 0; k < kWords; ++k) {
          if ((k & gap) == 0)
            butterfly(a[k], a[k + gap], twiddles[(node << level) + (k >> (kBits - level))]);
        }
      }
#pragma unroll
      for (uint32_t k = 0; k < kWords; ++k) words[slot(first + (k << low))] = a[k];
    }
    __syncthreads();
  }

  /// The levels that are left over above the whole passes.
  __device__ void top_pass() const {
    if (bits % kPassBits == 1) pass<1>(bits - 1);
    if (bits % kPassBits == 2) pass<2>(bits - 2);
    if (bits % kPassBits == 3) pass<3>(bits - 3);
  }

  /// Transforms the words `load(i)` into this block's half of `out`.
  template <class Load>
  __device__ void run(Load load, Rows out) const {
    for (uint32_t i = threadIdx.x; i < 1U << bits; i += blockDim.x) words[slot(i)] = load(i);
    __syncthreads();
    if (kForward) top_pass();
    for (uint32_t i = 0; i < bits / kPassBits; ++i)
      pass<kPassBits>(kPassBits * (kForward ? bits / kPassBits - 1 - i : i));
    if (!kForward) top_pass();
    uint32_t* to = in(out, element());
    for (uint32_t i = threadIdx.x; i < 1U << bits; i += blockDim.x)
      to[i] = folded(folded(words[slot(i)], 2 * prime), prime);
  }
};

__global__ void __launch_bounds__(kMostThreads)
    forward_polynomials(CyclotomicRing ring, Rows polynomials, Rows out) {
  const Half<true> half(ring);
  const uint32_t* from = polynomials.row(half.element(), blockIdx.y);
  half.run([&](uint32_t i) { return i < ring.degree ? from[i] : 0; }, out);
}

__global__ void __launch_bounds__(kMostThreads)
    forward_pieces(CyclotomicRing ring, Pieces pieces, Rows out) {
  const Half<true> half(ring);
  const uint64_t entry = half.element() / pieces.width;
  const uint64_t piece = half.element() % pieces.width;
  half.run(
      [&](uint32_t i) { return i < pieces.piece_bits ? bits_of(pieces, entry, piece, i, 1) : 0; },
      out);
}

__global__ void __launch_bounds__(kMostThreads)
    backward(CyclotomicRing ring, Rows a, Rows b, uint64_t first, Rows out) {
  const Half<false> half(ring);
  const uint64_t number = first + half.element();
  const uint32_t* x = half.in(a, number % a.count);
  const uint32_t* y = b.count > 0 ? half.in(b, number / a.count) : nullptr;
  const RingPrime& prime = ring.primes[blockIdx.y];
  half.run(
      [&](uint32_t i) { return y == nullptr ? x[i] : residue_of(uint64_t{x[i]} * y[i], prime); },
      out);
}

Grid grid_for(const CyclotomicRing& ring, Rows out) {
  const uint32_t tasks = ring.half() >> kPassBits;
  const uint32_t threads = tasks < kWarp ? kWarp : tasks < kMostThreads ? tasks : kMostThreads;
  return {2 * out.count, threads, 4 * ring.half(), out.primes};
}

}  // namespace

void transform(Device& device, const CyclotomicRing& ring, Rows polynomials, Rows out) {
  launch(device, "transform", forward_polynomials, grid_for(ring, out), ring, polynomials, out);
}

void transform(Device& device, const CyclotomicRing& ring, const Pieces& pieces, Rows out) {
  launch(device, "transform_pieces", forward_pieces, grid_for(ring, out), ring, pieces, out);
}

void invert_halves(Device& device, const CyclotomicRing& ring, Rows a, Rows b, uint64_t first,
                   Rows out) {
  launch(device, "invert_halves", backward, grid_for(ring, out), ring, a, b, first, out);
}

}  // namespace octopir::kernels::cuda
