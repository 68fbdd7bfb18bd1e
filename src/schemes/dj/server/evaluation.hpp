// A rank's climb up the tree, on the processor. A GPU can stand in for it at the bottom level.
#pragma once

#include <functional>

#include "schemes/dj/server/selection.hpp"
#include "schemes/server.hpp"

namespace octopir::dj {

class TreeEvaluation final : public Evaluation, public HasLaterStages, public HasCustomExchange {
 public:
  /// As Selection::parents, for children that it reads itself: the layer has no values.
  using FirstLevel = std::function<Layer(Layer children)>;

  /// Refuses a malformed query. `tree` must outlive it. The queries may be `cut_to` some of the
  /// bottom level's selectors.
  TreeEvaluation(const Tree& tree, std::span<const Query> batch, Range rows,
                 std::optional<Range> cut_to = {});

  const Selection& bottom(u64 query) const { return queries_[query].front(); }

  /// One query's `scan` of the plain tree, with its bottom level made elsewhere.
  void scan_above(u64 query, Range rows, const FirstLevel& bottom_level);

  void scan(const Tile& tile) override;
  Parts finish_scan() override { return std::move(scanned_); }
  Parts evaluate(u64 stage, Range rows, const Parts& inputs) override;
  void combine(u64 stage, u64 query, ByteView from, ByteSpan into) const override;

 private:
  const Level& top_of(Range step) const { return tree_.levels[step.end - 1]; }
  void raise_ladders(u64 lowest);
  Bytes blank_output(Range step, Range rows) const;
  FirstLevel from_bytes(u64 query, Range step, Range rows, ByteView input) const;
  void climb(u64 query, Range step, Range rows, const FirstLevel& first_level,
             ByteSpan output) const;

  const Tree& tree_;
  Range rows_;
  std::vector<std::vector<Selection>> queries_;  ///< level by level
  Parts scanned_;
};

}  // namespace octopir::dj
