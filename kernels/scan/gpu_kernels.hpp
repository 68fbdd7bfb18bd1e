// The kernels behind cuda::Scan. They know only GF(2): a factor from GF(2^8) is eight bits, each in
// a plane of its own, and Horner's rule joins the eight sums at the end.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"
#include "kernels/runtime/cuda/rounding.hpp"

namespace octopir::kernels::cuda {

/// For each plane, a bit for each row. The bits before the first and after the last may be any.
struct PlaneBits {
  const std::uint64_t* words;
  std::uint64_t stride;     ///< in words, from plane to plane
  std::uint64_t first_bit;  ///< the first row's, below 64
};

/// Each plane's sum gains the rows whose bit is set in that plane.
struct PlaneScan {
  const std::uint8_t* bytes;  ///< aligned to 16
  std::uint64_t rows;
  std::uint64_t pitch;  ///< from row to row, and from sum to sum: a multiple of 16
  PlaneBits bits;
  std::uint64_t planes;
  std::uint8_t* sums;  ///< [plane][pitch]

  constexpr std::uint64_t words() const { return (bits.first_bit + rows + 63) / 64; }
};

inline constexpr std::uint64_t kMostDirectPlanes = 8;

/// How many planes share one load of a row, and the tables made from it: a power of two.
constexpr std::uint64_t planes_at_once(std::uint64_t planes) {
  std::uint64_t group = 1;
  while (group < planes && group < 128) group *= 2;
  if (planes <= 128) return group;

  // Idle planes cost as much as any, so take the size that moves the fewest shared bytes in all.
  const std::uint64_t small = ceil_div(planes, 128) * 36;
  const std::uint64_t middle = ceil_div(planes, 256) * 58;
  const std::uint64_t large = ceil_div(planes, 512) * 110;
  return large < middle && large < small ? 512 : middle < small ? 256 : 128;
}

/// On about `blocks` blocks, if there is that much work.
OCTOPIR_CU void scan_planes(Device& device, const PlaneScan& scan, std::uint64_t blocks);

/// Bit k of factors[q][i] becomes bit i of plane 8q + k. A query has 64 x `words` factors.
OCTOPIR_CU void split_planes(Device& device, const std::uint8_t* factors, std::uint64_t batch,
                             std::uint64_t words, std::uint64_t* bits);

/// out[q] = the sum over k < planes_each of x^k sums[q * planes_each + k], with no gaps.
OCTOPIR_CU void join_planes(Device& device, const std::uint8_t* sums, std::uint64_t pitch,
                            std::uint64_t planes_each, std::uint64_t batch, std::uint64_t row_bytes,
                            std::uint8_t* out);

}  // namespace octopir::kernels::cuda
