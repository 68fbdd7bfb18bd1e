// Sums of products in the ring: of spectra, point by point, and of coefficients by short pieces.
#include "kernels/cyclotomic/prime.cuh"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kThreads = 256;

/// Of 16 sums, for each warp: 64 registers a lane.
constexpr uint32_t kTiles = 4;

/// A thread sums four points. Blocks are [points][prime][sum], so that the blocks which share a
/// part of the factors run together.
__global__ void add_point_products(CyclotomicRing ring, Rows terms, uint64_t first, uint64_t width,
                                   Rows factors, Rows sums) {
  const uint32_t quad = blockIdx.z * blockDim.x + threadIdx.x;
  const auto in = [&](Rows rows, uint64_t i) {
    return reinterpret_cast<uint4*>(rows.row(i, blockIdx.y)) + quad;
  };
  const RingPrime& prime = ring.primes[blockIdx.y];

  // The upper word stays below twice the prime, which leaves room for any product.
  const auto add = [twice = 2 * prime.value](uint64_t& sum, uint32_t a, uint32_t b) {
    sum += uint64_t{a} * b;
    sum = uint64_t{folded(sum >> 32, twice)} << 32 | static_cast<uint32_t>(sum);
  };
  const uint4 before = *in(sums, blockIdx.x);
  uint64_t sum[4] = {before.x, before.y, before.z, before.w};
  const uint64_t start = (first / factors.count + blockIdx.x / width) * factors.count;
  const uint64_t end = min(start + factors.count, first + terms.count / width);
#pragma unroll 4
  for (uint64_t t = max(start, first); t < end; ++t) {
    const uint4 a = __ldg(in(terms, (t - first) * width + blockIdx.x % width));
    const uint4 b = __ldg(in(factors, t - start));
    add(sum[0], a.x, b.x);
    add(sum[1], a.y, b.y);
    add(sum[2], a.z, b.z);
    add(sum[3], a.w, b.w);
  }
  *in(sums, blockIdx.x) = {residue_of(sum[0], prime), residue_of(sum[1], prime),
                           residue_of(sum[2], prime), residue_of(sum[3], prime)};
}

// Coefficient j of a sum gains bit b of each piece times coefficient j - b of that piece's factor.
// That is a matrix product, with a row for each sum, a column for each j, and 16 terms for each
// factor, from the highest b down. Each byte of the coefficients is summed apart.

/// The left matrix, as [16 sums][pair of factors][lane]. A block is one warp.
__global__ void lay_out_bits(Pieces pieces, uint64_t factors, uint4* fragments) {
  const uint32_t pairs = ceil_div(factors, 2);
  const auto four_bits = [&](uint32_t row, uint32_t of_pair) -> uint32_t {
    const uint64_t sum = blockIdx.x / pairs * 16 + row + threadIdx.x / 4;
    const uint64_t place = blockIdx.x % pairs * 2 + of_pair;
    const uint64_t entry =
        sum / pieces.width * factors + place - pieces.first_entry % factors;  // may wrap
    if (place >= factors || entry >= pieces.entries) return 0;
    const uint32_t piece = bits_of(pieces, entry, sum % pieces.width, 0, pieces.piece_bits);
    const uint32_t nibble = piece >> (12 - threadIdx.x % 4 * 4) & 15;
    return __byte_perm(nibble * 0x00204081 & 0x01010101, 0, 0x0123);
  };
  fragments[uint64_t{blockIdx.x} * kWarp + threadIdx.x] = {four_bits(0, 0), four_bits(8, 0),
                                                           four_bits(0, 1), four_bits(8, 1)};
}

/// Byte i of limbs[l] is byte l of coefficient first + i, or zero outside the row.
__device__ void load_limbs(const uint32_t* row, uint32_t length, uint32_t first,
                           uint32_t (&limbs)[4]) {
  uint32_t words[4];
#pragma unroll
  for (uint32_t i = 0; i < 4; ++i) words[i] = first + i < length ? __ldg(row + (first + i)) : 0;
#pragma unroll
  for (uint32_t l = 0; l < 4; l += 2) {
    const uint32_t low = __byte_perm(words[0], words[1], 0x5140 + 0x1111 * l);
    const uint32_t high = __byte_perm(words[2], words[3], 0x5140 + 0x1111 * l);
    limbs[l] = __byte_perm(low, high, 0x5410);
    limbs[l + 1] = __byte_perm(low, high, 0x7632);
  }
}

/// A warp makes 8 coefficients of 64 sums. Blocks are [coefficients][prime][sums].
__global__ void __launch_bounds__(kThreads)
    multiply_bits(CyclotomicRing ring, const uint4* fragments, Rows factors, Rows sums) {
  const uint32_t lane = threadIdx.x % kWarp;
  const uint32_t column = (blockIdx.z * kThreads + threadIdx.x) / kWarp * 8;
  if (column >= sums.length) return;
  const uint32_t pairs = ceil_div(factors.count, 2);
  const uint64_t first_sum = uint64_t{blockIdx.x} * kTiles * 16;
  const uint32_t first = column + lane / 4 + lane % 4 * 4 - (kShortPieceBits - 1);  // may wrap
  fragments += first_sum / 16 * pairs * kWarp + lane;

  uint32_t totals[kTiles][4][4] = {};
  for (uint32_t pair = 0; pair < pairs; ++pair) {
    uint32_t limbs[2][4];
#pragma unroll
    for (uint32_t i = 0; i < 2; ++i) {
      load_limbs(factors.row(min(uint64_t{2} * pair + i, factors.count - 1), blockIdx.y),
                 factors.length, first, limbs[i]);
    }
#pragma unroll
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
      if (first_sum + 16 * tile >= sums.count) continue;
      const uint4 a = __ldg(fragments + (tile * pairs + pair) * kWarp);
#pragma unroll
      for (uint32_t l = 0; l < 4; ++l)
        mma_u8_16x8x32(totals[tile][l], {a.x, a.y, a.z, a.w}, {limbs[0][l], limbs[1][l]});
    }
  }

#pragma unroll
  for (uint32_t i = 0; i < 4 * kTiles; ++i) {
    const uint64_t sum = first_sum + i / 2 * 8 + lane / 4;
    const uint32_t j = column + lane % 4 * 2 + i % 2;
    uint64_t total = 0;
#pragma unroll
    for (uint32_t l = 0; l < 4; ++l) total += uint64_t{totals[i / 4][l][i % 4]} << 8 * l;
    if (sum < sums.count && j < sums.length)
      sums.row(sum, blockIdx.y)[j] = residue_of(total, ring.primes[blockIdx.y]);
  }
}

__global__ void widen_rows(Rows rows, uint64_t* out) {
  const uint64_t first = uint64_t{blockIdx.x} * rows.length;
  for (uint32_t i = threadIdx.x; i < rows.length; i += blockDim.x)
    out[first + i] = rows.words[first + i];
}

}  // namespace

void add_products(Device& device, const CyclotomicRing& ring, Rows terms, uint64_t first,
                  uint64_t width, Rows factors, Rows sums) {
  const uint32_t quads = ring.points() / 4;
  const uint32_t threads = quads < kThreads ? quads : kThreads;
  const uint64_t groups = ceil_div(first % factors.count + terms.count / width, factors.count);
  launch(device, "add_products", add_point_products,
         {groups * width, threads, 0, sums.primes, quads / threads}, ring, terms, first, width,
         factors, sums);
}

void sum_pieces(Device& device, const CyclotomicRing& ring, const Pieces& pieces, Rows factors,
                uint32_t* scratch, Rows sums) {
  auto* fragments = reinterpret_cast<uint4*>(scratch);
  launch(device, "lay_out_bits", lay_out_bits,
         {piece_scratch_words(factors.count, sums.count) / 4 / kWarp, kWarp}, pieces, factors.count,
         fragments);
  launch(device, "sum_pieces", multiply_bits,
         {ceil_div(sums.count, 16 * kTiles), kThreads, 0, sums.primes,
          ceil_div(sums.length, kThreads / kWarp * 8)},
         ring, fragments, factors, sums);
}

void widen(Device& device, Rows rows, uint64_t* out) {
  launch(device, "widen", widen_rows, {rows.count * rows.primes, kThreads}, rows, out);
}

}  // namespace octopir::kernels::cuda
