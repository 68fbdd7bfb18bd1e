#include "schemes/aguilar_gaborit/box.hpp"

namespace octopir::aguilar_gaborit {
namespace {

/// With this many groups, ranks take whole ones: each then holds only its share of the output, and
/// nothing is summed. With fewer, they split the bytes evenly and sum outputs of full size.
constexpr u64 kGroupsToShareOut = 32;

/// Integers, so that no processor breaks a tie in its own way. The unit is a byte multiplied.
using Cost = unsigned __int128;
constexpr Cost kOutOfReach = ~Cost{0};

/// A core multiplies about 64 bytes while a link of 100 Mbit/s carries one.
constexpr u64 kCostPerMessageByte = 64;

constexpr u64 kExpansion = kRowBytes / kSliceBytes;

/// The sides of a box that is being considered: `first`, then `middle` for all but the last.
struct Candidate {
  u64 depth = 0;
  u64 first = 0;
  u64 middle = 0;
  u64 last = 0;

  u64 side(u64 level) const { return level == 0 ? first : level + 1 < depth ? middle : last; }

  u64 capacity() const {
    u64 items = 1;
    for (u64 level = 0; level < depth; ++level) items *= side(level);
    return items;
  }
};

u64 matrix_cost(u64 matrices) { return matrices * kMatrixBytes * kCostPerMessageByte; }

Cost cost_of(const Candidate& box, Blocks blocks) {
  u64 items = box.capacity();
  const u64 item_bytes = ceil_div(blocks.count, items) * blocks.bytes;
  if (item_bytes > kMaxReplyBytes) return kOutOfReach;

  u64 padded_bytes = round_up(item_bytes, kSliceBytes);
  Cost cost = 0;
  for (u64 level = 0; level < box.depth; ++level) {
    cost += Cost{items} * padded_bytes + matrix_cost(box.side(level));
    items /= box.side(level);
    padded_bytes *= kExpansion;
  }
  if (padded_bytes > kMaxReplyBytes) return kOutOfReach;
  return cost + Cost{padded_bytes} * kCostPerMessageByte;
}

class Search {
 public:
  explicit Search(Blocks blocks) : blocks_(blocks) {}

  void try_depth(u64 depth) {
    for (u64 first = 1; first <= kMaxSide; ++first) {
      for (u64 others = 1; others <= (depth == 1 ? 1 : kMaxSide); ++others) {
        const Candidate box{depth, first, others, others};
        const Cost floor = Cost{blocks_.total_bytes()} + matrix_cost(first + (depth - 1) * others);
        if (floor >= best_cost_) break;
        consider(tightened(box));
        if (box.capacity() >= blocks_.count) break;
      }
    }
  }

  std::optional<Box> result() const {
    if (best_cost_ == kOutOfReach) return {};
    std::vector<u64> sides(best_.depth);
    for (u64 level = 0; level < sides.size(); ++level) sides[level] = best_.side(level);
    return Box(blocks_, sides);
  }

 private:
  /// The same box without the layers at its end that hold no item.
  Candidate tightened(Candidate box) const {
    const u64 items = ceil_div(blocks_.count, ceil_div(blocks_.count, box.capacity()));
    box.last = ceil_div(items, box.capacity() / box.last);
    return box;
  }

  void consider(const Candidate& box) {
    const Cost cost = cost_of(box, blocks_);
    if (cost >= best_cost_) return;
    best_ = box;
    best_cost_ = cost;
  }

  Blocks blocks_;
  Candidate best_;
  Cost best_cost_ = kOutOfReach;
};

}  // namespace

Box::Box(Blocks shape, std::span<const u64> sides) : blocks(shape) {
  u64 items = 1;
  for (const u64 side : sides) items *= side;
  blocks_per_item = ceil_div(blocks.count, items);

  Level level{.groups = items, .item_bytes = blocks_per_item * blocks.bytes};
  for (const u64 side : sides) {
    level.side = side;
    level.groups /= side;
    levels.push_back(level);
    level.item_bytes = level.folded_bytes();
    level.first_matrix += side;
  }
}

std::optional<Box> cheapest_box(Blocks blocks, Range depths) {
  Search search(blocks);
  for (u64 depth = depths.begin; depth < depths.end; ++depth) search.try_depth(depth);
  return search.result();
}

std::vector<Stage> stages_of(const Box& box) {
  std::vector<Stage> stages;
  u64 input_bytes = box.blocks.total_bytes();
  for (const Level& level : box.levels) {
    const u64 groups = ceil_div(input_bytes, level.group_bytes());
    if (groups >= kGroupsToShareOut) {
      stages.push_back({groups, level.group_bytes(), Exchange::concatenate});
    } else {
      stages.push_back({ceil_div(input_bytes, kRowBytes), kRowBytes, Exchange::custom, kRowBytes});
    }
    input_bytes = level.output_bytes();
  }
  return stages;
}

}  // namespace octopir::aguilar_gaborit
