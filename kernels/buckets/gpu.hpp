// The sums of kernels/buckets/buckets.hpp, on a GPU.
#pragma once

#include "kernels/buckets/buckets.hpp"
#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels::cuda {

inline constexpr const char* kBucketsName = "cuda_buckets";

/// The sums and the tile's rows are on the device, the rows aligned to 16, and the terms are on the
/// host. Returns once it has taken the terms, while the device is still at work.
void add_to_buckets(Device& device, const BucketTile& tile, std::uint8_t* sums);

std::vector<Check> check_buckets(Device& device);

}  // namespace octopir::kernels::cuda
