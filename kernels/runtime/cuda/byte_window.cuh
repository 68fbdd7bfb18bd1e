// Reads an array of bytes at any offset, with aligned loads and no branch, as if zeros went on
// before and after it. A tile's edges and ragged records then need no code of their own.
#pragma once

#include "kernels/runtime/cuda/kernel.cuh"

namespace octopir::kernels::cuda {

using std::int64_t;

/// The lowest `count` bits, of 32 at most.
__device__ inline uint32_t low_bits(uint32_t count) { return count < 32 ? (1U << count) - 1 : ~0U; }

class ByteWindow {
 public:
  /// `bytes` is aligned to 4, and can be read up to a multiple of 4.
  __device__ ByteWindow(const uint8_t* bytes, uint64_t size)
      : words_(reinterpret_cast<const uint32_t*>(bytes)),
        whole_(size / 4),
        tail_(size % 4 == 0 ? 0 : words_[whole_] & low_bits(8 * (size % 4))) {}

  /// The two aligned words that hold the four bytes from `at`.
  __device__ uint2 words_around(int64_t at) const { return {word(at >> 2), word((at >> 2) + 1)}; }

  /// Those four bytes. Only the lowest two bits of `at` count.
  __device__ static uint32_t aligned(uint2 around, uint32_t at) {
    return __funnelshift_r(around.x, around.y, 8 * at);
  }

  __device__ uint32_t four_bytes(int64_t at) const { return aligned(words_around(at), at); }

  /// `count` <= 25 bits, from bit `first` on.
  __device__ uint32_t bits(int64_t first, uint32_t count) const {
    return four_bytes(first >> 3) >> (first & 7) & low_bits(count);
  }

 private:
  __device__ uint32_t word(uint64_t i) const {
    uint32_t value = i == whole_ ? tail_ : 0;
    if (i < whole_) value = __ldg(words_ + i);
    return value;
  }

  const uint32_t* words_;
  uint64_t whole_;
  uint32_t tail_;
};

}  // namespace octopir::kernels::cuda
