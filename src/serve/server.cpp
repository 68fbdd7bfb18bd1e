#include "serve/server.hpp"

#include <csignal>
#include <thread>

#include "base/log.hpp"
#include "base/text.hpp"
#include "mpi/threads.hpp"
#include "serve/front.hpp"

namespace octopir {
namespace {

/// After the signal, how long an idle server waits for clients to finish sending and receiving.
constexpr double kDrainSeconds = 30;

std::atomic<bool> stopping = false;

void stop_on(int signal, int flags = 0) {
  struct sigaction action {};
  action.sa_handler = [](int) { stopping = true; };
  action.sa_flags = SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

bool drained(Front& front) {
  if (!stopping) return false;
  static const Stopwatch draining;
  return front.idle() || draining.seconds() > kDrainSeconds;
}

/// Returns false when the server has drained.
bool answer_batch(Host& host, std::optional<Front>& front) {
  const Ranks& ranks = host.ranks();
  const auto leader_says = [&](bool yes) { return ranks.collect<u8>(yes ? 1 : 0).front() == 1; };
  std::vector<const Wire::Order*> orders;
  ranks.on_leader([&] { orders = front->next_batch([&] { return drained(*front); }).orders; });
  if (leader_says(orders.empty())) return false;
  try {
    std::vector<Bytes> replies = host.answer(orders);
    if (front) front->deliver(std::move(replies));
  } catch (const SharedError& error) {
    bool explained = false;
    ranks.on_leader([&] { explained = front->find_fault(host, error); });
    // No query may end the server, but shards that can no longer be read must.
    if (!leader_says(explained)) host.load().seconds_to_read();
  }
  return true;
}

}  // namespace

void serve(Host& host, const ServerOptions& options) {
  const Ranks& ranks = host.ranks();
  stop_on(SIGUSR1);
  std::optional<Front> front;
  ranks.on_leader([&] {
    const Unpinned for_its_threads;
    front.emplace(options, ranks.size());
  });
  const std::jthread listener([&](const std::stop_token& done) {
    for (; front && !done.stop_requested();
         std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
      if (stopping) front->enter(Phase::stopping);
    }
  });
  const HeldVersion version = make_version(host, 0);

  // Until now there was nothing to drain, and these two ended a long load at once.
  ranks.agree([] {
    stop_on(SIGTERM);
    stop_on(SIGINT, static_cast<int>(SA_RESETHAND));
  });
  ranks.on_leader([&] {
    front->versions().offer(version);
    front->enter(Phase::ready);
    note(fmt::format("ready: {} on {}, database {}", version->profile.name,
                     counted(ranks.size(), "rank"), abbreviated(version->digest)));
  });
  while (answer_batch(host, front)) {
  }
  note("stopped");
}

}  // namespace octopir
