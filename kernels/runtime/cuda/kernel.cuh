// What every .cu file includes. nvcc compiles these files for the GPU, and the tests compile them
// as C++ for the emulation, which has its own version of what only nvcc knows.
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

/// Starts a copy of 16 aligned bytes from the device's memory to shared memory, or of zeros if it
/// is not `wanted`, and `from` is then not read. Before sm_80 it is done at once.
__device__ inline void copy_async(uint4* to, const void* from, bool wanted) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
               "r"(wanted ? 16 : 0)
               : "memory");
#else
  *to = wanted ? __ldg(static_cast<const uint4*>(from)) : uint4{};
#endif
}

/// Makes a group of the copies that this thread has started since the last call.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all of this thread's groups but the latest kPending.
template <uint32_t kPending>
__device__ void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
#endif
}

/// A whole warp reads a matrix M of 32 x 8 halves of words from shared memory, and each lane names
/// its `row`. Lane 4g + t gets M[8i + 2t][g] in the lower half of out[i], and M[8i + 2t + 1][g] in
/// the upper.
__device__ inline void load_transposed(uint32_t (&out)[4], const uint4* row) {
  const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(row));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
               : "r"(address)
               : "memory");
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

namespace octopir::kernels::cuda {

__device__ inline uint4 operator^(uint4 a, uint4 b) {
  return {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w};
}

}  // namespace octopir::kernels::cuda
