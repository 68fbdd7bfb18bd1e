// The product of kernels/byte_product/byte_product.hpp, on a GPU's tensor cores.
#pragma once

#include "kernels/byte_product/byte_product.hpp"
#include "kernels/byte_product/gpu_kernels.hpp"
#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels::cuda {

/// Vectors of factors, ready to multiply any matrix with a row for each.
class ByteProduct {
 public:
  /// `factors` are `vectors` >= 1 vectors end to end, on the host.
  ByteProduct(Device& device, std::span<const std::uint32_t> factors, std::uint64_t vectors);

  /// Queues the product. The matrix and the sums are on the device, and the matrix's address and
  /// stride are multiples of 16.
  void add(const ByteMatrix& matrix, std::uint32_t* sums, std::uint64_t sum_stride) const;

 private:
  Device& device_;
  LimbPlanes planes_;
  DeviceBuffer<std::uint64_t> limbs_;
};

/// The kernel that so many vectors run on.
std::string byte_product_name(std::uint64_t vectors);

/// Covers widen_by_runs too.
std::vector<Check> check_byte_product(Device& device);

}  // namespace octopir::kernels::cuda
