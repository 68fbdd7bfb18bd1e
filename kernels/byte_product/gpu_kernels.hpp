// The kernels behind cuda::byte_product. The tensor cores multiply bytes, so a factor is four
// limbs, and a pair of vectors makes the eight columns of one instruction's second operand.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"

namespace octopir::kernels::cuda {

/// The rows that one instruction takes.
inline constexpr std::uint64_t kStepRows = 32;

/// Vectors of factors, as the lanes of a warp hold them. Those past the last are zeros.
struct LimbPlanes {
  std::uint64_t* limbs;  ///< [step][pair][lane]: one limb of one vector, for eight rows
  std::uint64_t rows;
  std::uint64_t vectors;

  constexpr std::uint64_t steps() const { return (rows + kStepRows - 1) / kStepRows; }

  /// The pairs that share one load of the bytes: a power of two. Their sums fill half of a
  /// multiprocessor's registers at 32.
  constexpr std::uint64_t pairs_at_once() const {
    std::uint64_t pairs = 1;
    while (2 * pairs < vectors && pairs < 32) pairs *= 2;
    return pairs;
  }
  constexpr std::uint64_t groups() const { return (vectors - 1) / (2 * pairs_at_once()) + 1; }
  constexpr std::uint64_t size() const { return steps() * groups() * pairs_at_once() * kWarp; }
};

/// From vectors of `factors` that are `stride` apart.
OCTOPIR_CU void split_limbs(Device& device, const std::uint32_t* factors, std::uint64_t stride,
                            const LimbPlanes& planes);

/// Matrices of one shape that the same vectors multiply.
struct MatrixStack {
  std::uint64_t count = 1;
  std::uint64_t byte_stride = 0;  ///< from one to the next: a multiple of 16
  std::uint64_t sum_stride = 0;   ///< likewise, between their sums
};

struct LimbProduct {
  LimbPlanes planes;
  const std::uint8_t* bytes;  ///< aligned to 16
  std::uint64_t columns;
  std::uint64_t pitch;  ///< a multiple of 16
  std::uint32_t* sums;
  std::uint64_t sum_stride;
  MatrixStack stack;
};

/// On about `blocks` blocks, if there is that much work.
OCTOPIR_CU void multiply_limbs(Device& device, const LimbProduct& product, std::uint64_t blocks);

}  // namespace octopir::kernels::cuda
