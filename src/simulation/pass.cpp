#include "simulation/pass.hpp"

#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>

#include "engine/routing/itinerary.hpp"
#include "engine/routing/relay.hpp"
#include "engine/scanner.hpp"

namespace octopir::simulation {
namespace {

using routing::Route;

void pause_for(double seconds) {
  constexpr double kClockTick = 1e-9;  // SimGrid warns of a shorter pause
  if (seconds > kClockTick) simgrid::s4u::this_actor::sleep_for(seconds);
}

bool is_cut(const Trial& trial) { return trial.profile.selectors.bits > 0; }

u64 query_strings(const Trial& trial) { return trial.batch * trial.profile.selectors.pieces; }

class Player {
 public:
  Player(const Trial& trial, ByteSpan blank)
      : trial_(trial), blank_(blank), group_(Ranks::world().spinning()) {}

  Timing play() {
    const Profile& profile = trial_.profile;
    const std::vector<Stage> stages = answer_stages(profile);
    const std::vector<Route> inward =
        routing::query_routes(profile, trial_.split, is_cut(trial_), group_.rank());
    group_.announce(std::array<u64, 2>{trial_.batch});
    const auto queries = relay(inward, query_strings(trial_));
    if (!trial_.overlaps) queries->finish();
    lap(timing_.broadcast);

    const u64 slices = trial_.overlaps ? kScanSlices : 1;
    for (u64 i = 0; i < slices; ++i) {
      pause_for(trial_.seconds_of(0, group_.rank()) / real(slices));
      queries->advance();
    }
    lap(timing_.evaluate);
    queries->finish();
    lap(timing_.broadcast);

    for (u64 s = 0; s < profile.stages.size(); ++s) {
      if (s > 0) pause_for(trial_.seconds_of(s, group_.rank()));
      lap(timing_.evaluate);
      const std::array outward{routing::likely_route(stages, s, trial_.split, group_.rank())};
      relay(outward, trial_.batch)->finish();
      lap(timing_.reduce);
    }
    group_.agree([&] { trouble_.rethrow(); });
    lap(timing_.reduce);
    return timing_;
  }

 private:
  std::unique_ptr<routing::Relay> relay(std::span<const Route> routes, u64 strings) {
    std::vector<routing::Cargo> cargoes;
    for (const Route& route : routes) {
      if (group_.size() == 1) break;  // the engine then copies nothing
      cargoes.push_back(
          {&route, strings, routing::Sources(strings, blank_), routing::Sinks(strings, blank_)});
      for (const routing::Step& step : route.steps()) {
        timing_.messages += step.leaving.size();
        for (const auto& leg : step.leaving) timing_.sent_bytes += strings * leg.bytes.size();
      }
    }
    const auto handler = [this](const routing::Sources& from, const routing::Sinks&, bool joins) {
      pause_for(real(from.size() * from.front().size()) /
                (joins ? trial_.join_rate : trial_.copy_rate));
    };
    return std::make_unique<routing::Relay>(group_, std::move(cargoes), handler, blank_, trouble_);
  }

  void lap(double& phase) {
    const double now = simgrid::s4u::Engine::get_clock();
    phase += now - std::exchange(clock_, now);
  }

  const Trial& trial_;
  ByteSpan blank_;
  Ranks group_;
  Trouble trouble_;
  Timing timing_;
  double clock_ = simgrid::s4u::Engine::get_clock();
};

}  // namespace

// A mailbox has what arrives from each branch of a tree and what leaves, beside two stopovers.
u64 largest_buffer_bytes(const Trial& trial) {
  constexpr u64 kCopies = 16;
  u64 longest = trial.profile.key_bytes + trial.profile.query_bytes;
  const std::vector<Stage> stages = answer_stages(trial.profile);
  for (u64 s = 1; s < stages.size(); ++s) longest = std::max(longest, stages[s].input_bytes());
  return kCopies * query_strings(trial) * (longest + kMiB);
}

Timing play_pass(const Trial& trial, ByteSpan blank) { return Player(trial, blank).play(); }

}  // namespace octopir::simulation
