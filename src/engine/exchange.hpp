// The exchange between two stages: from what each rank made, to what each rank needs next.
#pragma once

#include "engine/routing/relay.hpp"

namespace octopir {

/// A scheme that breaks its own profile would otherwise hang or overrun in an exchange.
void expect_size(u64 made, u64 declared, u64 stage);

/// One stage's, for batch after batch.
class Exchanger {
 public:
  /// After `stages[s]`. The split is the first stage's.
  Exchanger(Ranks group, std::span<const Stage> stages, u64 s, const Split& split);

  /// Turns the ranks' `outputs` for `count` queries into their inputs to the next stage, which last
  /// until the next call. With trouble, the evaluation and the outputs may be missing, and so may
  /// the result. Collective; what it throws is a SharedError.
  Parts& run(u64 count, const Computation* evaluation, Parts outputs, routing::Scratch& scratch,
             Trouble& trouble);

 private:
  void find_route(const Parts& outputs);
  void join(const Computation& evaluation, const routing::Sources& from,
            const routing::Sinks& into) const;

  Ranks group_;
  Stage stage_;
  Stage next_;
  u64 number_;
  Split split_;
  std::optional<routing::Route> route_;
  u64 output_bytes_ = 0;   ///< of this rank, for each query
  u64 largest_batch_ = 0;  ///< for which the scratch has room
  Parts inputs_;
};

}  // namespace octopir
