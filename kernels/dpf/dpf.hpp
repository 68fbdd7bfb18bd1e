// Expansion of a key of the distributed point function of Boyle, Gilboa and Ishai.
//
// A key describes a binary tree of 128-bit nodes. A node's lowest bit is its control bit, and the
// rest its seed. With H(x) = AES(x) ^ x under a fixed key,
//
//   child b = H(seed, b in the lowest bit) ^ (control bit ? the level's correction b : 0)
//
// A node of the last level has child 0 alone: a leaf, which is 128 bits of the output.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/runtime/isa.hpp"

namespace octopir::kernels {

/// As bytes, it is little-endian.
struct alignas(16) DpfNode {
  std::uint64_t low;
  std::uint64_t high;

  constexpr std::uint64_t control() const { return low & 1; }
  constexpr DpfNode with_control(std::uint64_t bit) const {
    return {(low & ~std::uint64_t{1}) | bit, high};
  }

  /// Itself or zero, without a branch.
  constexpr DpfNode times(std::uint64_t bit) const { return {low & (0 - bit), high & (0 - bit)}; }

  constexpr DpfNode operator^(DpfNode other) const { return {low ^ other.low, high ^ other.high}; }
  bool operator==(const DpfNode&) const = default;
};

inline constexpr std::uint64_t kDpfLeafBits = 128;

/// The fixed AES-128 key: the text "octopir dpf key1".
inline constexpr DpfNode kDpfCipherKey{0x207269706F74636F, 0x3179656B20667064};

struct DpfKey {
  DpfNode root{};

  /// Two for each level, from the root's down, and then one for the leaves.
  std::vector<DpfNode> corrections;

  std::uint64_t depth() const { return corrections.size() / 2; }
};

/// One of the 2^depth leaves, by a walk from the root.
DpfNode dpf_leaf_ref(const DpfKey& key, std::uint64_t leaf);

/// A run of nodes, and what their children are made with.
struct DpfLevel {
  const DpfNode* parents;
  std::uint64_t count;
  std::uint64_t fan_out;       ///< 2, or 1 to make leaves
  const DpfNode* corrections;  ///< `fan_out` of them
  const DpfNode* round_keys;   ///< AES's 11
};

/// How many nodes a variant may read or write past the end of the parents and the children.
inline constexpr std::uint64_t kDpfSlack = 32;

struct DpfVariant {
  std::string_view name;
  Feature needs;
  void (*derive)(const DpfLevel& level, DpfNode* children);
};

std::span<const DpfVariant> dpf_variants();

/// The leaves from `first` on, on one thread. Only the subtree above them is expanded.
void dpf_expand(const DpfVariant& variant, const DpfKey& key, std::uint64_t first,
                std::span<DpfNode> leaves);

}  // namespace octopir::kernels
