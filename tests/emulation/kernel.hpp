// CUDA's keywords and intrinsics in plain C++, for a .cu file that runs in the emulation. Warp-wide
// calls take the whole warp, whatever their mask.
#pragma once

#include <bit>
#include <cstring>
#include <type_traits>

#include "tests/emulation/threads.hpp"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static  // blocks run one at a time

// With the GPU's alignment, so that the sanitizer finds a load that would fault there.
struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(16) ulonglong2 {
  unsigned long long x, y;
};
inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }

namespace octopir::emulation {

inline unsigned lane() { return threadIdx.x % kernels::cuda::kWarp; }

template <class T>
T value_in(const Slot& slot) {
  static_assert(sizeof(T) <= sizeof slot);
  T value;
  std::memcpy(&value, &slot, sizeof value);
  return value;
}

/// From lane `source` of this lane's group of `width`, or its own if there is no such lane.
template <class T>
T shuffle(T value, unsigned source, unsigned width) {
  const Slot* slots = warp_exchange(&value, sizeof value);
  return source < width ? value_in<T>(slots[lane() / width * width + source]) : value;
}

template <class T>
T replace(T* at, std::type_identity_t<T> value) {
  const T old = *at;
  *at = value;
  return old;
}

}  // namespace octopir::emulation

inline void __syncthreads() { octopir::emulation::block_barrier(); }
inline void __syncwarp(unsigned mask = ~0U) {
  octopir::emulation::warp_exchange(&mask, sizeof mask);
}

template <class T>
T __shfl_sync(unsigned, T value, unsigned source, unsigned width = 32) {
  return octopir::emulation::shuffle(value, source % width, width);
}
template <class T>
T __shfl_up_sync(unsigned, T value, unsigned delta, unsigned width = 32) {
  return octopir::emulation::shuffle(value, octopir::emulation::lane() % width - delta, width);
}
template <class T>
T __shfl_down_sync(unsigned, T value, unsigned delta, unsigned width = 32) {
  return octopir::emulation::shuffle(value, octopir::emulation::lane() % width + delta, width);
}
template <class T>
T __shfl_xor_sync(unsigned, T value, unsigned flip) {
  return octopir::emulation::shuffle(value, octopir::emulation::lane() ^ flip, 32);
}

inline unsigned __ballot_sync(unsigned, bool vote) {
  const auto* slots = octopir::emulation::warp_exchange(&vote, 1);
  unsigned votes = 0;
  for (unsigned i = 0; i < 32; ++i) votes |= unsigned{slots[i].bytes[0]} << i;
  return votes;
}
inline bool __any_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote) != 0; }
inline bool __all_sync(unsigned mask, bool vote) { return __ballot_sync(mask, !vote) == 0; }

template <class T>
T atomicAdd(T* at, std::type_identity_t<T> value) {
  return octopir::emulation::replace(at, *at + value);
}
template <class T>
T atomicXor(T* at, std::type_identity_t<T> value) {
  return octopir::emulation::replace(at, *at ^ value);
}
template <class T>
T atomicOr(T* at, std::type_identity_t<T> value) {
  return octopir::emulation::replace(at, *at | value);
}

template <class T>
T __ldg(const T* at) {
  return *at;
}
template <class T>
T __ldcs(const T* at) {
  return *at;
}

template <class T>
T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
T max(T a, T b) {
  return a < b ? b : a;
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int i = 0; i < 32; i += 8) sum += (a >> i & 0xFF) * (b >> i & 0xFF);
  return sum;
}
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }
inline int __mulhi(int a, int b) { return static_cast<int>(std::int64_t{a} * b >> 32); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
inline int __popc(unsigned x) { return std::popcount(x); }
inline unsigned __brev(unsigned x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return __builtin_bswap32((x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F));
}
inline int __clz(unsigned x) { return std::countl_zero(x); }
inline int __ffs(unsigned x) { return __builtin_ffs(static_cast<int>(x)); }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) >> shift % 32;
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned word = 0;
  for (int i = 0; i < 4; ++i) word |= (bytes >> 8 * (picks >> 4 * i & 7) & 0xFF) << 8 * i;
  return word;
}

// What kernels/runtime/cuda/kernel.cuh declares for nvcc.
namespace octopir::kernels::cuda {

template <class... Parameters>
void launch(Device& device, const char* name, void (*kernel)(Parameters...), const Grid& grid,
            std::type_identity_t<Parameters>... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
#if __has_builtin(__builtin_clear_padding)  // where a stale pointer may lie
  (__builtin_clear_padding(&arguments), ...);
  (emulation::refuse_host_pointers(name, &arguments, sizeof arguments), ...);
#endif
  std::function<void()> thread = [=] { kernel(arguments...); };
  void* address = &thread;
  launch_untyped(device, name, reinterpret_cast<const void*>(kernel), grid, &address);
}

template <class T>
T* dynamic_shared() {
  return static_cast<T*>(emulation::dynamic_shared());
}

inline void copy_async(uint4* to, const void* from, bool wanted) {
  emulation::start_copy(to, wanted ? static_cast<const uint4*>(from) : nullptr);
}

inline void commit_copies() { emulation::commit_copies(); }

template <std::uint32_t kPending>
void await_copies() {
  emulation::await_copies(kPending);
}

inline void load_transposed(std::uint32_t (&out)[4], const uint4* row) {
  const emulation::Slot* rows = emulation::warp_exchange(row, sizeof *row);
  const unsigned lane = emulation::lane();
  for (unsigned i = 0; i < 8; ++i) {
    std::memcpy(reinterpret_cast<char*>(out) + 2 * i,
                rows[i / 2 * 8 + lane % 4 * 2 + i % 2].bytes + lane / 4 * 2, 2);
  }
}

inline void mma_u8_16x8x32(std::uint32_t (&c)[4], const std::uint32_t (&a)[4],
                           const std::uint32_t (&b)[2]) {
  struct Fragments {
    std::uint32_t a[4], b[2];
  };
  const Fragments mine{{a[0], a[1], a[2], a[3]}, {b[0], b[1]}};
  const emulation::Slot* slots = emulation::warp_exchange(&mine, sizeof mine);
  const unsigned group = emulation::lane() / 4;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned column = emulation::lane() % 4 * 2 + i % 2;
    for (unsigned t = 0; t < 4; ++t) {
      const auto left = emulation::value_in<Fragments>(slots[4 * group + t]);
      const auto right = emulation::value_in<Fragments>(slots[4 * column + t]);
      c[i] = __dp4a(left.a[i / 2], right.b[0], __dp4a(left.a[2 + i / 2], right.b[1], c[i]));
    }
  }
}

}  // namespace octopir::kernels::cuda
