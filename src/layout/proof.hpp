// How a page proves itself. Pages are the leaves of up to 1,024 Merkle trees of one height, whose
// roots are in the directory. A block as it is served is a page and then its slot: the path to its
// root. No leaf covers a slot, so nothing is circular, and a file has zeros there.
#pragma once

#include "layout/directory.hpp"

namespace octopir::paged {

inline constexpr u64 kMaxRoots = 1024;

constexpr u64 tree_height(u64 blocks) { return std::bit_width((blocks - 1) / kMaxRoots); }
constexpr u64 tree_count(u64 blocks) { return ((blocks - 1) >> tree_height(blocks)) + 1; }
constexpr u64 slot_bytes(u64 blocks) { return tree_height(blocks) * sizeof(Digest); }
constexpr u64 page_bytes(const Shape& shape) {
  return shape.block_bytes - slot_bytes(shape.blocks);
}

/// The blocks under one root.
constexpr Range blocks_of_tree(u64 tree, u64 blocks) {
  return Range{tree, tree + 1}.times(u64{1} << tree_height(blocks)).overlap({0, blocks});
}

/// The page follows. Its number is hashed too, or one page could pass for another.
Sha256& start_leaf(Sha256& sha, u64 number);

inline Digest leaf_of(Sha256& sha, u64 number, ByteView page) {
  return start_leaf(sha, number).add(page).finish();
}

/// All nodes of a tree, in a heap: the root is node 1, and node i has the children 2i and 2i + 1.
/// `leaves` may be too few, and then zeros follow.
Bytes grow_tree(ByteView leaves, u64 height);

inline ByteView node_of(ByteView tree, u64 node) {
  return tree.subspan(node * sizeof(Digest), sizeof(Digest));
}

/// The node that is the leaf of this block.
constexpr u64 leaf_node(u64 number, u64 height) {
  const u64 leaves = u64{1} << height;
  return leaves + number % leaves;
}

/// Whether a block as it is served is the one of this number.
bool is_proven(const Directory& directory, u64 number, ByteView block);

}  // namespace octopir::paged
