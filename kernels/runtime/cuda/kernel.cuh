// What every .cu file includes. nvcc compiles these files for the GPU, and the tests compile them
// as C++ for the emulation, which has its own version of everything here.
#pragma once

#include <type_traits>

#include "kernels/runtime/cuda/launch.hpp"

namespace octopir::kernels::cuda {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

inline constexpr uint32_t kAllLanes = 0xFFFFFFFF;

}  // namespace octopir::kernels::cuda

#ifndef __CUDACC__
#include "tests/emulation/kernel.hpp"
#else

namespace octopir::kernels::cuda {

/// Queues `kernel` on the device's work stream. `name` is for error messages.
template <class... Parameters>
void launch(Device& device, const char* name, void (*kernel)(Parameters...), const Grid& grid,
            std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {&arguments...};
  launch_untyped(device, name, reinterpret_cast<const void*>(kernel), grid, addresses);
}

/// The block's Grid::shared_bytes, aligned to 16.
template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ uint4 dynamic_words[];
  return reinterpret_cast<T*>(dynamic_words);
}

/// C += A B mod 2^32 on the tensor cores, by a whole warp, for unsigned bytes A (16 x 32) and
/// B (32 x 8). Lane 4g + t holds, with a word's lowest byte first,
///
///   a[0] = A[g][4t..]   a[1] = A[g+8][4t..]   a[2] = A[g][16+4t..]   a[3] = A[g+8][16+4t..]
///   b[0] = B[4t..][g]   b[1] = B[16+4t..][g]
///   c[0] = C[g][2t]     c[1] = C[g][2t+1]     c[2] = C[g+8][2t]      c[3] = C[g+8][2t+1]
__device__ inline void mma_u8_16x8x32(uint32_t (&c)[4], const uint32_t (&a)[4],
                                      const uint32_t (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+r"(c[i % 2 * 2]), "+r"(c[i % 2 * 2 + 1])
                 : "r"(a[i]), "r"(b[i / 2]));
  }
#endif
}

}  // namespace octopir::kernels::cuda

#endif
