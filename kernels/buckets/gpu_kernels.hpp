// The kernel behind cuda::add_to_buckets.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"

namespace octopir::kernels::cuda {

/// A BucketTile that is all on the device.
struct BucketScan {
  const std::uint8_t* bytes;   ///< aligned to 16
  std::uint64_t pitch;         ///< a multiple of 16
  const std::uint32_t* terms;  ///< [layer][bucket]
  std::uint64_t layers;
  std::uint64_t buckets;
  std::uint64_t row_bytes;
  std::uint8_t* sums;  ///< [bucket][byte], at any alignment
};

/// A factor has `factor_bits`: 1 or 8.
OCTOPIR_CU void scan_buckets(Device& device, const BucketScan& scan, std::uint32_t factor_bits);

}  // namespace octopir::kernels::cuda
