#include "kernels/bytes/gpu_kernels.hpp"
#include "kernels/runtime/cuda/kernel.cuh"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kThreads = 256;

__global__ void fold(const uint8_t* bytes, uint64_t size, unsigned long long* sum) {
  const auto* vectors = reinterpret_cast<const ulonglong2*>(bytes);
  const uint64_t thread = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  unsigned long long mine = 0;
#pragma unroll 4
  for (uint64_t i = thread; i < size / 16; i += uint64_t{gridDim.x} * kThreads) {
    const ulonglong2 vector = __ldg(vectors + i);
    mine ^= vector.x ^ vector.y;
  }
  if (thread < size % 16) mine ^= uint64_t{bytes[size / 16 * 16 + thread]} << thread % 8 * 8;
  for (uint32_t flip = kWarp / 2; flip > 0; flip /= 2)
    mine ^= __shfl_xor_sync(kAllLanes, mine, flip);
  if (threadIdx.x % kWarp == 0) atomicXor(sum, mine);
}

__global__ void add(const uint8_t* from, uint8_t* into, uint64_t size) {
  const uint64_t thread = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (thread < size / 16) {
    const ulonglong2 term = reinterpret_cast<const ulonglong2*>(from)[thread];
    ulonglong2& sum = reinterpret_cast<ulonglong2*>(into)[thread];
    sum = {sum.x ^ term.x, sum.y ^ term.y};
  }
  if (thread < size % 16) into[size / 16 * 16 + thread] ^= from[size / 16 * 16 + thread];
}

uint64_t blocks_for(uint64_t size) { return (size + 16 * kThreads - 1) / (16 * kThreads); }

}  // namespace

void fold_bytes(Device& device, const uint8_t* bytes, uint64_t size, uint64_t blocks,
                uint64_t* sum) {
  launch(device, "fold_bytes", fold,
         {blocks < blocks_for(size) ? blocks : blocks_for(size), kThreads}, bytes, size,
         reinterpret_cast<unsigned long long*>(sum));
}

void xor_bytes(Device& device, const uint8_t* from, uint8_t* into, uint64_t size) {
  launch(device, "xor_bytes", add, {blocks_for(size), kThreads}, from, into, size);
}

}  // namespace octopir::kernels::cuda
