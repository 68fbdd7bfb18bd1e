#include "serve/server.hpp"

#include "base/log.hpp"
#include "mpi/threads.hpp"
#include "mpi/watchdog.hpp"
#include "serve/shelf.hpp"
#include "serve/signals.hpp"

namespace octopir {
namespace {

/// After the signal, how long a server waits for clients to finish sending and receiving, and then
/// for a load to end.
constexpr u64 kDrainSeconds = 30;

/// What the leader has all the ranks do next.
struct Step {
  enum class Action { answer, review, stop };
  Action action = Action::stop;
  u64 serial = 0;  ///< of the version to answer from
};

/// One rank's part in a server that is ready.
class Loop {
 public:
  Loop(Ranks ranks, Shelf& shelf, Front* front, Sentinel& sentinel)
      : ranks_(std::move(ranks)), shelf_(shelf), front_(front), sentinel_(sentinel) {}

  void run() {
    for (Step step; (step = announce()).action != Step::Action::stop;) {
      step.action == Step::Action::answer ? answer(shelf_.host(step.serial)) : review();
    }
    ranks_.agree([] {});  // while the sentinel can still tell of a rank that does not come
  }

 private:
  /// The other ranks sleep here.
  Step announce() {
    Step step;
    if (ranks_.leads()) {
      sentinel_.rest();
      step = choose();
    }
    sentinel_.expect_progress();
    step = ranks_.announce(step);
    sentinel_.expect_progress();
    return step;
  }

  /// On the leader. A review comes before a batch, so that no stream of lookups can put it off.
  Step choose() {
    if (review_due()) return {Step::Action::review};
    batch_ = front_->next_batch([&] { return review_due() || drained(); });
    if (!batch_.orders.empty()) return {Step::Action::answer, batch_.serial};
    return {drained() ? Step::Action::stop : Step::Action::review};
  }

  bool review_due() const {
    return since_review_.seconds() >=
           std::min(shelf_.seconds_between_reviews(), sentinel_.longest_silence_seconds());
  }

  bool drained() {
    if (!stop_requested()) return false;
    if (!draining_) draining_.emplace();
    return front_->idle() || draining_->seconds() > kDrainSeconds;
  }

  void review() {
    shelf_.review(front_, sentinel_);
    since_review_.lap();
  }

  void answer(Host& host) {
    try {
      std::vector<Bytes> replies = host.answer(batch_.orders, std::move(batch_.forecast));
      if (front_ != nullptr) front_->deliver(std::move(replies));
    } catch (const SharedError& error) {
      bool explained = false;
      ranks_.on_leader([&] { explained = front_->find_fault(host, error); });
      // No query may end the server, but shards that can no longer be read must.
      if (!ranks_.collect<u8>(explained).front()) host.load().seconds_to_read();
    }
  }

  Ranks ranks_;
  Shelf& shelf_;
  Front* front_;
  Sentinel& sentinel_;
  Front::Batch batch_;
  Stopwatch since_review_;
  std::optional<Stopwatch> draining_;
};

/// A load cannot be called off, and MPI cannot end under it.
void wait_for_load(const Ranks& ranks, Shelf& shelf) {
  if (!shelf.loading()) return;
  note("waiting for the load to end");
  const Watchdog limit(std::chrono::seconds(ranks.leads() ? kDrainSeconds : kDrainSeconds + 5),
                       {Status::stopped, "stopped in the middle of a load; no lookup was lost"});
  shelf.abandon_load();
}

}  // namespace

void serve(const World& world, const ServedFile& source, const ServerOptions& options) {
  const Ranks& ranks = world.ranks;
  hear_requests();
  Shelf shelf(world, source, options.watch);
  {
    std::unique_ptr<Front> front;
    ranks.on_leader([&] {
      const Unpinned for_its_threads;
      front = std::make_unique<Front>(options, ranks.size());
    });
    Sentinel sentinel(ranks.rank(), options.pass_seconds, front.get());
    shelf.load_first(front.get());
    ranks.agree(hear_interruptions);  // until now there was nothing to drain
    if (front) front->open();
    Loop(ranks, shelf, front.get(), sentinel).run();
  }
  wait_for_load(ranks, shelf);
  note("stopped");
}

}  // namespace octopir
