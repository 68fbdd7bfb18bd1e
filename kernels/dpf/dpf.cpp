#include "kernels/dpf/dpf.hpp"

#include <algorithm>
#include <array>

#include "kernels/dpf/level.hpp"
#include "kernels/dpf/reference.hpp"

namespace octopir::kernels {
namespace {

constexpr std::uint64_t kRunLeaves = 1024;  // two levels of 16 KiB

void derive_portable(const DpfLevel& level, DpfNode* children) {
  for (std::uint64_t i = 0; i < level.count; ++i) {
    for (std::uint64_t side = 0; side < level.fan_out; ++side) {
      *children++ = dpf_child_ref(level.parents[i], side, level.corrections[side]);
    }
  }
}

/// A level may start and end with a node too many. Each is whole cache lines.
using Levels = std::array<std::array<DpfNode, kRunLeaves + 4 + kDpfSlack>, 2>;

/// Goes down level by level, keeping the nodes that are above the first `count` of the `leaves`.
/// It may spoil the others.
void expand_run(const DpfVariant& variant, const DpfKey& key, std::uint64_t first,
                std::uint64_t count, std::span<DpfNode> leaves, Levels& levels) {
  const std::uint64_t last = first + count - 1;
  levels[0][0] = key.root;
  const DpfNode* nodes = levels[0].data();
  for (std::uint64_t level = 0; level <= key.depth(); ++level) {
    const std::uint64_t below = key.depth() - level;
    const bool in_place = below == 0 && count + kDpfSlack <= leaves.size();
    DpfNode* const children = in_place ? leaves.data() : levels[1 - level % 2].data();
    variant.derive({nodes, (last >> below) - (first >> below) + 1, below > 0 ? 2U : 1U,
                    &key.corrections[2 * level], dpf_round_keys()},
                   children);
    nodes = children + (below > 0 ? first >> (below - 1) & 1 : 0);
  }
  if (nodes != leaves.data()) std::copy_n(nodes, count, leaves.begin());
}

}  // namespace

std::span<const DpfVariant> dpf_variants() {
  static constexpr DpfVariant variants[] = {
#ifdef __x86_64__
      {"dpf_vaes", Feature::vaes, derive_vaes},
      {"dpf_aesni", Feature::aesni, derive_aesni},
#endif
      {"dpf_portable", Feature::none, derive_portable},
  };
  return variants;
}

void dpf_expand(const DpfVariant& variant, const DpfKey& key, std::uint64_t first,
                std::span<DpfNode> leaves) {
  alignas(64) Levels levels{};
  for (std::uint64_t at = 0; at < leaves.size(); at += kRunLeaves) {
    expand_run(variant, key, first + at, std::min<std::uint64_t>(kRunLeaves, leaves.size() - at),
               leaves.subspan(at), levels);
  }
}

}  // namespace octopir::kernels
