// The product of kernels/byte_product/byte_product.hpp, on a GPU's tensor cores. The matrices and
// the sums are on the device, and a matrix's address and stride are multiples of 16.
#pragma once

#include "kernels/byte_product/byte_product.hpp"
#include "kernels/byte_product/gpu_kernels.hpp"
#include "kernels/runtime/cuda/feeder.hpp"

namespace octopir::kernels::cuda {

/// Queues one launch for all of a stack, of which `matrix` is the first. The factors of the one or
/// more vectors are on the device.
void byte_product(Device& device, const ByteMatrix& matrix, const ProductVectors& vectors,
                  const MatrixStack& stack = {});

/// For vectors of factors on the host, which go up in slabs while the product runs.
void byte_product(Device& device, Feeder& feeder, const ByteMatrix& matrix,
                  std::span<const std::uint32_t* const> factors, std::uint32_t* sums,
                  std::uint64_t sum_stride);

/// The kernel that so many vectors run on.
std::string byte_product_name(std::uint64_t vectors);

std::vector<Check> check_byte_product(Device& device);

}  // namespace octopir::kernels::cuda
