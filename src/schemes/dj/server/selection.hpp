// What the nodes of one level compute, by either method.
#pragma once

#include <vector>

#include "base/sha256.hpp"
#include "schemes/bigint/ladder.hpp"
#include "schemes/dj/series.hpp"
#include "schemes/dj/tree.hpp"

namespace octopir::dj {

/// Some chunks of some consecutive nodes (or items), node by node.
struct Layer {
  Range nodes;
  Range chunks;
  Bytes values;

  u64 count() const { return nodes.size() * chunks.size(); }
};

/// One level of one query, which must outlive it. It works on all threads.
class Selection {
 public:
  /// `digest` is the whole query's; the paper's method derives its randomisers from it. Of the
  /// bottom level's selectors, the query has only those that are `held`.
  Selection(const Tree& tree, const Level& level, ByteView query, const Digest& digest, Range held);

  const Modulus& modulus() const { return modulus_; }
  ByteView selectors(Range some) const;

  /// Whether every selector is below N^(s+1) and prime to N.
  bool in_group() const { return modulus_.all_units(selectors_); }

  /// The ladder that must be raised before `parents`, or null if there is none or it has been.
  bigint::Ladder* missing_ladder();

  /// Algorithm 4, lines 3 to 10. Multiplies each chunk of each node by its share of `subtrees`:
  /// the product of z_k ^ (that chunk of that item of subtree k).
  void collapse(Range subtrees, ByteView bytes, ByteSpan products) const;

  /// Algorithm 1, line 8, for any arity: E(a_0) times the product of c_k ^ a_k, where a is the
  /// Möbius transform of a node's children. The result is only the factor that `pieces` make.
  Layer parents(Layer children, Range pieces) const;

 private:
  void transform(Layer& children) const;
  void tuned_nodes(std::vector<kernels::ExponentRow> rows, Range pieces, Layer& nodes) const;
  void paper_nodes(std::span<const kernels::ExponentRow> rows, Range pieces, Layer& nodes) const;
  Integer randomiser(u64 node, u64 chunk) const;

  const Tree& tree_;
  const Level& level_;
  Modulus modulus_;
  u64 first_selector_;
  ByteView selectors_;
  Digest digest_;
  bigint::Ladder ladder_;
};

}  // namespace octopir::dj
