#include "kernels/buckets/gpu_kernels.hpp"
#include "kernels/runtime/cuda/kernel.cuh"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kThreads = 256;
constexpr uint32_t kInFlight = 8;

/// Eight elements of GF(2^8), each times x.
__device__ unsigned long long times_x(unsigned long long v) {
  constexpr unsigned long long kTops = 0x8080808080808080;
  return (v & ~kTops) << 1 ^ ((v & kTops) >> 7) * 0x1B;
}

/// A thread owns 16 bytes of one bucket's sum, so nothing is atomic. It keeps a sum for each bit of
/// the factors, and Horner's rule joins them. The threads pass through the layers at about the same
/// pace, so the buckets that share a row can find it in L2.
template <uint32_t kBits>
__global__ void __launch_bounds__(kThreads) sum_buckets(BucketScan scan, uint64_t lanes) {
  const uint64_t thread = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  const uint64_t bucket = thread / lanes;
  const uint64_t byte = thread % lanes * 16;
  if (bucket >= scan.buckets) return;

  ulonglong2 planes[kBits] = {};
  for (uint64_t first = 0; first < scan.layers; first += kInFlight) {
    uint32_t terms[kInFlight];
    ulonglong2 rows[kInFlight];
#pragma unroll
    for (uint32_t i = 0; i < kInFlight; ++i) {
      terms[i] = first + i < scan.layers ? scan.terms[(first + i) * scan.buckets + bucket] : 0;
    }
#pragma unroll
    for (uint32_t i = 0; i < kInFlight; ++i) {
      const uint8_t* const at = scan.bytes + (terms[i] >> 8) * scan.pitch + byte;
      rows[i] = terms[i] % 256 != 0 ? __ldg(reinterpret_cast<const ulonglong2*>(at)) : ulonglong2{};
    }
#pragma unroll
    for (uint32_t k = 0; k < kBits; ++k) {
#pragma unroll
      for (uint32_t i = 0; i < kInFlight; ++i) {
        if (kBits > 1 && (terms[i] >> k & 1) == 0) continue;
        planes[k] = {planes[k].x ^ rows[i].x, planes[k].y ^ rows[i].y};
      }
    }
  }

  ulonglong2 sum{};
#pragma unroll
  for (uint32_t k = 1; k <= kBits; ++k) {
    sum = {times_x(sum.x) ^ planes[kBits - k].x, times_x(sum.y) ^ planes[kBits - k].y};
  }
  uint8_t* const out = scan.sums + bucket * scan.row_bytes;
  for (uint32_t i = 0; i < 16 && byte + i < scan.row_bytes; ++i) {
    out[byte + i] ^= static_cast<uint8_t>((i < 8 ? sum.x : sum.y) >> i % 8 * 8);
  }
}

}  // namespace

void scan_buckets(Device& device, const BucketScan& scan, uint32_t factor_bits) {
  const uint64_t lanes = (scan.row_bytes + 15) / 16;
  launch(device, "scan_buckets", factor_bits == 1 ? sum_buckets<1> : sum_buckets<8>,
         {(scan.buckets * lanes + kThreads - 1) / kThreads, kThreads}, scan, lanes);
}

}  // namespace octopir::kernels::cuda
