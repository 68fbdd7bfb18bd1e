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

/// A block takes 16 bytes for each thread, of one run.
__global__ void copy(Runs runs, uint32_t blocks_each) {
  uint64_t from = uint64_t{blockIdx.x % blocks_each} * 16 * kThreads;
  uint64_t to = from;
  const uint32_t size = min(runs.run_bytes - from, uint64_t{16 * kThreads});
  uint32_t index = blockIdx.x / blocks_each;
#pragma unroll
  for (const Runs::Axis& axis : runs.axes) {
    const auto count = static_cast<uint32_t>(axis.count);
    from += index % count * axis.from_stride;
    to += index % count * axis.to_stride;
    index /= count;
  }
  for (uint32_t i = threadIdx.x; i < size; i += kThreads) runs.to[to + i] = runs.from[from + i];
}

uint64_t blocks_for(uint64_t size) { return (size + 16 * kThreads - 1) / (16 * kThreads); }

}  // namespace

void fold_bytes(Device& device, const uint8_t* bytes, uint64_t size, uint64_t blocks,
                uint64_t* sum) {
  launch(device, "fold_bytes", fold,
         {blocks < blocks_for(size) ? blocks : blocks_for(size), kThreads}, bytes, size,
         reinterpret_cast<unsigned long long*>(sum));
}

void copy_runs(Device& device, const Runs& runs) {
  uint64_t blocks = blocks_for(runs.run_bytes);
  for (const Runs::Axis& axis : runs.axes) blocks *= axis.count;
  launch(device, "copy_runs", copy, {blocks, kThreads}, runs, blocks_for(runs.run_bytes));
}

void xor_bytes(Device& device, const uint8_t* from, uint8_t* into, uint64_t size) {
  launch(device, "xor_bytes", add, {blocks_for(size), kThreads}, from, into, size);
}

}  // namespace octopir::kernels::cuda
