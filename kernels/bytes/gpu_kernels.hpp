// Kernels on plain bytes. Their arrays may have any size, and the first two's are aligned to 16.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"

namespace octopir::kernels::cuda {

/// *sum ^= stream_read_ref(bytes, size), on at most `blocks` blocks.
OCTOPIR_CU void fold_bytes(Device& device, const std::uint8_t* bytes, std::uint64_t size,
                           std::uint64_t blocks, std::uint64_t* sum);

/// into ^= from, which NCCL has no operation for.
OCTOPIR_CU void xor_bytes(Device& device, const std::uint8_t* from, std::uint8_t* into,
                          std::uint64_t size);

/// Runs of bytes at every combination of up to three indices, which may lie in another order where
/// they go. Addresses and strides are any.
struct Runs {
  struct Axis {
    std::uint64_t count = 1;
    std::uint64_t from_stride = 0;
    std::uint64_t to_stride = 0;
  };

  const std::uint8_t* from;
  std::uint8_t* to;
  std::uint64_t run_bytes;
  Axis axes[3];
};

OCTOPIR_CU void copy_runs(Device& device, const Runs& runs);

}  // namespace octopir::kernels::cuda
