// All that follows the scan: an exchange, a later stage, an exchange, and so on.
#pragma once

#include "engine/exchange.hpp"
#include "engine/scanner.hpp"

namespace octopir {

class Pipeline {
 public:
  /// The first `worked` of the `stages` are evaluated. One more may follow, to receive the result.
  Pipeline(Ranks group, std::vector<Stage> stages, u64 worked, const Split& split);

  std::span<const Stage> stages() const { return stages_; }

  /// Takes a scan of `count` queries to the end, and gives what this rank then has for each.
  /// Collective; any rank's trouble is thrown as a SharedError.
  Parts run(u64 count, Scanned scanned, routing::Scratch& scratch, Trouble& trouble,
            Phases& seconds);

 private:
  Ranks group_;
  std::vector<Stage> stages_;
  u64 worked_;
  std::vector<Exchanger> exchangers_;  ///< after each stage but the last
};

}  // namespace octopir
