// The transform, depth first, so that all but its top levels stay in the first-level cache.
//
// A pass over memory does two levels of butterflies. A leaf of kLeafVectors vectors does all of its
// levels in registers: first between vectors, then within pairs of them.
#pragma once

#include <utility>

#include "kernels/residues/lanes.hpp"

namespace octopir::kernels::lanes {

template <class Field>
class Transform {
  using Vec = typename Field::Vec;
  using Factors = typename Field::Factors;
  static constexpr Count kLanes = Field::kLanes;
  static constexpr Count kLeafVectors = 8;  // four butterflies at a time hide a product's latency
  static constexpr Count kLeafWords = kLeafVectors * kLanes;
  using Leaf = Vec[kLeafVectors];
  using EachLane = std::make_index_sequence<kLanes>;

 public:
  Transform(const Field& field, Twiddles twiddles) : field_(field), twiddles_(twiddles) {}

  void forward(Word* a, Count size, Count node) const {
    if (size == kLeafWords) return leaf<true>(a, node);
    const Count ways = ways_to_split(size);
    ways == 2 ? pass_of_2<true>(a, size / 2, node) : pass_of_4<true>(a, size / 4, node);
    for (Count i = 0; i < ways; ++i) forward(a + i * (size / ways), size / ways, ways * node + i);
  }

  /// The whole inverse. The root's butterflies also multiply by `scale`.
  void inverse(Word* a, Count size, Factor scale) const {
    const Count half = size / 2;
    inverse_below(a, half, 2);
    inverse_below(a + half, half, 3);
    const Field f = field_;
    const Factors w = twiddle<1>(1);
    const Factors by = f.splat(scale);
    for (Word* at = a; at != a + half; at += kLanes) {
      Vec x = f.load(at);
      Vec y = f.load(at + half);
      f.inverse(x, y, w);
      f.store(at, f.times(x, by));
      f.store(at + half, f.times(y, by));
    }
  }

 private:
  static Count ways_to_split(Count size) {
    return __builtin_ctzll(size / kLeafWords) % 2 == 0 ? 4 : 2;
  }

  void inverse_below(Word* a, Count size, Count node) const {
    if (size == kLeafWords) return leaf<false>(a, node);
    const Count ways = ways_to_split(size);
    for (Count i = 0; i < ways; ++i) {
      inverse_below(a + i * (size / ways), size / ways, ways * node + i);
    }
    ways == 2 ? pass_of_2<false>(a, size / 2, node) : pass_of_4<false>(a, size / 4, node);
  }

  /// The twiddles of kNodes nodes from `node` on, over and over across the lanes.
  template <Count kNodes>
  Factors twiddle(Count node) const {
    return {Field::template repeat<kNodes>(twiddles_.values + node),
            Field::template repeat<kNodes>(twiddles_.companions + node)};
  }

  template <bool kForward>
  static void butterfly(const Field& f, Vec& x, Vec& y, const Factors& w) {
    kForward ? f.forward(x, y, w) : f.inverse(x, y, w);
  }

  // The passes copy the field, as a store through `a` could otherwise change it.

  template <bool kForward>
  void pass_of_2(Word* a, Count step, Count node) const {
    const Field f = field_;
    const Factors w = twiddle<1>(node);
    for (Word* at = a; at != a + step; at += kLanes) {
      Vec x = f.load(at);
      Vec y = f.load(at + step);
      butterfly<kForward>(f, x, y, w);
      f.store(at, x);
      f.store(at + step, y);
    }
  }

  template <bool kForward>
  void pass_of_4(Word* a, Count step, Count node) const {
    const Field f = field_;
    const Factors parent = twiddle<1>(node);
    const Factors left = twiddle<1>(2 * node);
    const Factors right = twiddle<1>(2 * node + 1);
    for (Word* at = a; at != a + step; at += kLanes) {
      Vec v[4] = {f.load(at), f.load(at + step), f.load(at + 2 * step), f.load(at + 3 * step)};
      if constexpr (kForward) {
        f.forward(v[0], v[2], parent);
        f.forward(v[1], v[3], parent);
      }
      butterfly<kForward>(f, v[0], v[1], left);
      butterfly<kForward>(f, v[2], v[3], right);
      if constexpr (!kForward) {
        f.inverse(v[0], v[2], parent);
        f.inverse(v[1], v[3], parent);
      }
      for (Count i = 0; i < 4; ++i) f.store(at + i * step, v[i]);
    }
  }

  template <bool kForward>
  [[gnu::flatten]] void leaf(Word* a, Count node) const {
    Leaf v;
#pragma GCC unroll 8
    for (Count i = 0; i < kLeafVectors; ++i) v[i] = Field::load(a + i * kLanes);
    levels<kForward, 1>(v, node);
#pragma GCC unroll 8
    for (Count i = 0; i < kLeafVectors; ++i) {
      Field::store(a + i * kLanes, kForward ? field_.settle(v[i]) : v[i]);
    }
  }

  /// A leaf's level of kNodes nodes, and all below it. Once a node spans two vectors or less, each
  /// level ends by zipping the pairs. That brings the next level's partners face to face, with
  /// consecutive nodes in consecutive lanes, and the last zip restores the order.
  template <bool kForward, Count kNodes>
  void levels(Leaf& v, Count leaf_node) const {
    if constexpr (kNodes < kLeafWords) {
      constexpr Count kPairs = kLeafVectors / 2;
      constexpr bool kZipped = kNodes >= kPairs;
      constexpr Count kApart = kZipped ? 1 : kPairs / kNodes;
      if constexpr (!kForward) levels<kForward, 2 * kNodes>(v, leaf_node);
#pragma GCC unroll 4
      for (Count pair = 0; pair < kPairs; ++pair) {
        Vec& x = v[pair / kApart * 2 * kApart + pair % kApart];
        Vec& y = (&x)[kApart];
        const Count node = leaf_node * kNodes + pair * kNodes / kPairs;
        if constexpr (kZipped && !kForward) unzip(x, y, EachLane{});
        butterfly<kForward>(field_, x, y, twiddle<(kZipped ? kNodes / kPairs : 1)>(node));
        if constexpr (kZipped && kForward) zip(x, y, EachLane{});
      }
      if constexpr (kForward) levels<kForward, 2 * kNodes>(v, leaf_node);
    }
  }

  template <std::size_t... kLane>
  static void zip(Vec& x, Vec& y, std::index_sequence<kLane...> /*lanes*/) {
    const Vec low = __builtin_shufflevector(x, y, (kLane / 2 + kLane % 2 * kLanes)...);
    y = __builtin_shufflevector(x, y, (kLanes / 2 + kLane / 2 + kLane % 2 * kLanes)...);
    x = low;
  }

  template <std::size_t... kLane>
  static void unzip(Vec& x, Vec& y, std::index_sequence<kLane...> /*lanes*/) {
    const Vec even = __builtin_shufflevector(x, y, (2 * kLane)...);
    y = __builtin_shufflevector(x, y, (2 * kLane + 1)...);
    x = even;
  }

  Field field_;
  Twiddles twiddles_;
};

}  // namespace octopir::kernels::lanes
