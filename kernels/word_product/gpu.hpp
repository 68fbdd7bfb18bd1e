// The product of kernels/word_product/word_product.hpp, on a GPU's tensor cores.
#pragma once

#include "kernels/runtime/cuda/device.hpp"
#include "kernels/word_product/gpu_kernels.hpp"
#include "kernels/word_product/word_product.hpp"

namespace octopir::kernels::cuda {

inline constexpr const char* kWordProductName = "cuda_mma_96x48";

class WordProduct {
 public:
  /// At most kMostWordMatrices of kWordProductColumns, on the host.
  WordProduct(Device& device, const word_product::Matrices& matrices);

  /// The window's bytes and `out` are on the device, aligned to 4, and the bytes can be read up to
  /// a multiple of 4.
  void multiply_add(const word_product::Window& window, std::uint8_t* out) const;

 private:
  Device& device_;
  std::uint64_t matrices_;
  DeviceBuffer<std::uint8_t> fragments_;
};

/// Of WordProduct and add_residues.
std::vector<Check> check_word_product(Device& device);

}  // namespace octopir::kernels::cuda
