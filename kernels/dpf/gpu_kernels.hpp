// The kernel behind cuda::DpfKeys.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"

namespace octopir::kernels::cuda {

/// AES-128 under the fixed key, as reference.hpp gives it.
struct DpfCipher {
  std::uint32_t table[256];
  std::uint32_t round_keys[4 * 11];
};

inline constexpr std::uint64_t kMostDpfDepth = 63;

/// A packed key is its root, then for each level correction 0 and a byte with the control bit of
/// correction 1, whose other bits are the same, and then the leaves' correction.
constexpr std::uint64_t packed_key_bytes(std::uint64_t depth) { return 16 + 17 * depth + 16; }

struct DpfExpansion {
  const std::uint8_t* keys;  ///< packed, end to end
  std::uint64_t key_count;
  std::uint64_t depth;
  std::uint64_t first;  ///< leaf
  std::uint64_t count;
  std::uint64_t* leaves;  ///< [key][leaf], two words each
};

OCTOPIR_CU void expand_leaves(Device& device, const DpfCipher& cipher, const DpfExpansion& work);

}  // namespace octopir::kernels::cuda
