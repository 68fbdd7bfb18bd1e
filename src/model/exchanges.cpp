#include "model/exchanges.hpp"

#include <cmath>

namespace octopir::model {
namespace {

// As in engine/routing/route.cpp.
constexpr double kBranches = 8;
constexpr double kBytesForAHolder = 32 * kKiB;

/// A rank gathers a batch into a message, or adds up what arrives, at about this rate.
constexpr double kCopyBytesPerSecond = 5e9;

/// Adds up the hops of one pass.
class Hops {
 public:
  Hops(const Split& split, double queries, const Fabric& fabric)
      : fabric_(fabric),
        queries_(queries),
        ranks_(real(split.ranks())),
        nodes_(real(ceil_div(split.ranks(), fabric.ranks_per_node))) {}

  double seconds() const { return seconds_; }

  /// For each query, the busiest rank handles `rank_bytes`, and all together `all_bytes`.
  void hop(double rank_bytes, double all_bytes) {
    const double link_bytes = std::max(rank_bytes, nodes_ > 1 ? all_bytes / nodes_ : 0);
    seconds_ += fabric_.latency_seconds +
                queries_ * (8e-9 * link_bytes / fabric_.gbits + rank_bytes / kCopyBytesPerSecond);
  }

  /// Each of the groups of `members` folds a string up a tree, or spreads one down it. The longer
  /// the string, the more members share the work of a branch point.
  void tree(u64 members, double bytes) {
    const double holders = std::max(std::floor(bytes / kBytesForAHolder), 1.0);
    const double all = real(members);
    for (double below = 1; below < all; below *= kBranches) {
      const double group = std::min(below * kBranches, all);
      const double parts = std::ceil(group / below);
      hop((parts - 1) * bytes / std::min(holders, group), ranks_ / group * (parts - 1) * bytes);
    }
  }

 private:
  Fabric fabric_;
  double queries_;
  double ranks_;
  double nodes_;
  double seconds_ = 0;
};

}  // namespace

double exchange_seconds(const Profile& profile, const Split& split, double queries,
                        const Fabric& fabric) {
  const u64 ranks = split.ranks();
  if (ranks == 1) return 0;
  Hops hops(split, queries, fabric);
  hops.tree(ranks, 0);  // the batch's header

  const Selectors& selectors = profile.selectors;
  const double query_bytes = real(profile.key_bytes + profile.query_bytes);
  const double selector_bytes =
      real(selectors.pieces * selectors.bytes_for({0, profile.stages.front().rows}).size());
  hops.hop(query_bytes, query_bytes);
  hops.tree(split.column_bands, selector_bytes / real(split.row_bands));
  hops.tree(selectors.tail_is_later ? std::min(ranks, profile.stages.at(1).rows) : ranks,
            query_bytes - selector_bytes);

  const std::vector<Stage> stages = answer_stages(profile);
  for (u64 s = 0; s + 1 < stages.size(); ++s) {
    const Stage& next = stages[s + 1];
    const Split bands = s == 0 ? split : Split{ranks, 1};
    const double bytes = real(next.input_bytes());
    const u64 takers = std::min(ranks, next.rows);
    if (stages[s].exchange != Exchange::concatenate) {
      hops.tree(bands.row_bands, bytes / real(bands.column_bands));
    }
    hops.hop(bytes / real(takers), bytes);
    if (next.shared_input) hops.tree(takers, bytes);
  }
  hops.tree(ranks, 0);  // agreeing that all went well
  return hops.seconds();
}

}  // namespace octopir::model
