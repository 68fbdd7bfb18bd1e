#include "engine/pipeline.hpp"

#include <utility>

#include "base/stopwatch.hpp"

namespace octopir {

Pipeline::Pipeline(Ranks group, std::vector<Stage> stages, u64 worked, const Split& split)
    : group_(std::move(group)), stages_(std::move(stages)), worked_(worked) {
  for (u64 s = 0; s + 1 < stages_.size(); ++s) exchangers_.emplace_back(group_, stages_, s, split);
}

Parts Pipeline::run(u64 count, Scanned scanned, routing::Scratch& scratch, Trouble& trouble,
                    Phases& seconds) {
  Stopwatch clock;
  Parts& outputs = scanned.parts;
  Parts* latest = &outputs;
  for (u64 s = scanned.reach == Reach::scanned ? 0 : 1; s < worked_; ++s) {
    if (s > (scanned.reach == Reach::evaluated ? 1 : 0)) {
      trouble.attempt([&] {
        const Range rows = rows_of(stages_[s], group_.rank(), group_.size());
        outputs = as<HasLaterStages>(*scanned.evaluation).evaluate(s, rows, *latest);
        // A rank that is alone receives nothing, so it has no use for the room of its inputs.
        if (group_.size() == 1 && latest != &outputs) latest->clear();
      });
      seconds.evaluate += clock.lap();
    }
    latest = s == exchangers_.size()
                 ? &outputs
                 : &exchangers_[s].run(count, scanned.evaluation.get(), std::exchange(outputs, {}),
                                       scratch, trouble);
    seconds.reduce += clock.lap();
  }
  group_.agree([&] { trouble.rethrow(); });
  seconds.reduce += clock.lap();
  return std::move(*latest);
}

}  // namespace octopir
