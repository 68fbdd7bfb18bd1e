// Kernels on plain bytes. Their arrays are aligned to 16, and may have any size.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"

namespace octopir::kernels::cuda {

/// *sum ^= stream_read_ref(bytes, size), on at most `blocks` blocks.
OCTOPIR_CU void fold_bytes(Device& device, const std::uint8_t* bytes, std::uint64_t size,
                           std::uint64_t blocks, std::uint64_t* sum);

/// into ^= from, which NCCL has no operation for.
OCTOPIR_CU void xor_bytes(Device& device, const std::uint8_t* from, std::uint8_t* into,
                          std::uint64_t size);

}  // namespace octopir::kernels::cuda
