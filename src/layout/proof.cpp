#include "layout/proof.hpp"

namespace octopir::paged {
namespace {

constexpr std::array<u8, 1> kLeafMark{0};
constexpr std::array<u8, 1> kParentMark{1};

Digest parent_of(Sha256& sha, ByteView left, ByteView right) {
  return sha.add(kParentMark).add(left).add(right).finish();
}

}  // namespace

Sha256& start_leaf(Sha256& sha, u64 number) { return sha.add(kLeafMark).add(bytes_of(number)); }

Bytes grow_tree(ByteView leaves, u64 height) {
  const u64 first_leaf = leaf_node(0, height);
  Bytes tree(2 * first_leaf * sizeof(Digest));
  std::ranges::copy(leaves, &tree[first_leaf * sizeof(Digest)]);
  Sha256 sha;
  for (u64 node = first_leaf - 1; node > 0; --node) {
    std::ranges::copy(parent_of(sha, node_of(tree, 2 * node), node_of(tree, 2 * node + 1)),
                      &tree[node * sizeof(Digest)]);
  }
  return tree;
}

bool is_proven(const Directory& directory, u64 number, ByteView block) {
  const Shape& shape = directory.shape();
  const u64 height = tree_height(shape.blocks);
  const ByteView slot = block.subspan(page_bytes(shape));
  Sha256 sha;
  Digest node = leaf_of(sha, number, block.first(page_bytes(shape)));
  for (u64 level = 0; level < height; ++level) {
    const ByteView sibling = node_of(slot, level);
    node =
        (number >> level & 1) == 0 ? parent_of(sha, node, sibling) : parent_of(sha, sibling, node);
  }
  Digest root{};
  directory.read(kRoots, (number >> height) * sizeof root, root);
  return node == root;
}

}  // namespace octopir::paged
