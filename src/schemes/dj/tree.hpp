// The geometry that client and server agree on: items, chunks, levels and the stages' share of
// them.
#pragma once

#include <vector>

#include "base/range.hpp"
#include "schemes/bigint/items.hpp"
#include "schemes/profile.hpp"

namespace octopir::dj {

enum class Method { tuned, paper };

/// The limit on s. Ciphertexts then have at most 65,536 bits, which every kernel can hold.
constexpr u64 max_levels(u64 modulus_bits) { return std::min<u64>(32, 65536 / modulus_bits - 1); }

/// The leaves. Every chunk of an item climbs the tree alone, under the same query.
using bigint::Items;

/// Each node selects one of its children, and encrypts it: from modulo N^s to modulo N^(s+1).
struct Level {
  u64 s = 0;
  u64 children = 0;  ///< of each node; at the top, only as many as there are
  u64 nodes = 0;

  /// The bottom of the hybrid: node i has item i of every subtree as its children.
  bool collapses = false;

  u64 child_bytes = 0;
  u64 node_bytes = 0;    ///< of one ciphertext, as are the selectors
  Range selector_bytes;  ///< in the query, which starts with N

  /// Its nodes are too few to go round the ranks, so each rank takes some pieces of every node.
  bool shared = false;

  u64 selectors() const { return collapses ? children : children - 1; }

  /// Where it is shared, the tuned method cuts each exponent into halves of the length of N.
  u64 rungs() const { return shared ? 2 * s : 1; }
};

struct Tree {
  /// `subtree` is the hybrid's items to a subtree, or 0 for the plain tree.
  Tree(const Items& leaves, u64 modulus_bits, u64 full_arity, u64 subtree, Method chosen);

  Items items;
  u64 modulus_bytes;
  u64 arity;
  Method method;
  std::vector<Level> levels;  ///< from the bottom
  std::vector<Range> steps;   ///< the levels that each stage climbs

  bool hybrid() const { return levels.front().collapses; }
  u64 depth() const { return levels.size() - (hybrid() ? 1 : 0); }
  u64 query_bytes() const { return levels.back().selector_bytes.end - modulus_bytes; }
  u64 reply_bytes() const { return output_bytes(levels.back()); }

  /// Of all the level's nodes, padded to give each node above all of its children.
  u64 output_bytes(const Level& level) const;

  /// Values of the lowest of `some` levels that lie under one node of the highest.
  u64 fan_in(Range some) const;

  /// Into how many factors a node can be split: by selectors and rungs, or as the paper does,
  /// by exponentiations.
  u64 pieces(const Level& level) const {
    return method == Method::tuned ? level.selectors() * level.rungs() : level.children + 1;
  }

  std::vector<Stage> stages() const;

  /// The collapse's, unless the method draws randomisers from the whole query.
  Selectors selectors() const {
    if (!hybrid() || method != Method::tuned) return {};
    return {.bits = 8 * levels.front().node_bytes, .offset = modulus_bytes};
  }
};

}  // namespace octopir::dj
