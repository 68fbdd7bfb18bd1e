// The kernels behind cuda::ByteProduct. The tensor cores multiply bytes, so a factor is four limbs,
// and a pair of vectors makes the eight columns of one instruction's second operand.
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

  /// The pairs that share one load of the bytes. Each takes 32 registers of a thread.
  constexpr std::uint64_t pairs_at_once() const { return vectors <= 2 ? 1 : vectors <= 4 ? 2 : 4; }
  constexpr std::uint64_t groups() const { return (vectors - 1) / (2 * pairs_at_once()) + 1; }
  constexpr std::uint64_t size() const { return steps() * groups() * pairs_at_once() * kWarp; }
};

/// From `factors`, vector after vector.
OCTOPIR_CU void split_limbs(Device& device, const std::uint32_t* factors, const LimbPlanes& planes);

struct LimbProduct {
  LimbPlanes planes;
  const std::uint8_t* bytes;  ///< aligned to 16
  std::uint64_t columns;
  std::uint64_t pitch;  ///< a multiple of 16
  std::uint32_t* sums;
  std::uint64_t sum_stride;
};

/// On about `warps` warps, if there is that much work.
OCTOPIR_CU void multiply_limbs(Device& device, const LimbProduct& product, std::uint64_t warps);

/// to[a][c][b][i] = from[a][b][c][i], for a < `outer`, b < `vectors`, c < `runs` and i < `run`.
OCTOPIR_CU void widen_by_runs(Device& device, const std::uint32_t* from, std::uint64_t outer,
                              std::uint64_t vectors, std::uint64_t runs, std::uint64_t run,
                              std::uint64_t* to);

}  // namespace octopir::kernels::cuda
