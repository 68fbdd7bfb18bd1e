// The little of the runtime that a .cu file, and the header that declares its functions, need.
#pragma once

#include <cstdint>

/// Goes before the declaration of each function that a .cu file defines. A build with no toolkit
/// lacks the definitions, and has no Device to call them with.
#define OCTOPIR_CU [[gnu::weak]]

namespace octopir::kernels::cuda {

class Device;

inline constexpr std::uint32_t kWarp = 32;

struct Grid {
  std::uint64_t blocks = 1;        ///< gridDim.x, below 2^31. With none, nothing is launched
  std::uint32_t threads = 256;     ///< blockDim.x: whole warps, and at most 1024
  std::uint32_t shared_bytes = 0;  ///< for dynamic_shared; every device has 64 KiB in all
  std::uint64_t blocks_y = 1;      ///< below 2^16
  std::uint64_t blocks_z = 1;      ///< likewise
};

/// For `launch` in kernel.cuh.
void launch_untyped(Device& device, const char* name, const void* kernel, const Grid& grid,
                    void** arguments);

}  // namespace octopir::kernels::cuda
