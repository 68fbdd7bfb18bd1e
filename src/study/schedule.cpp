#include "study/schedule.hpp"

#include "base/text.hpp"

namespace octopir {
namespace {

/// Of all the cases of one run, whose targets rank 0 holds from the start.
constexpr u64 kMaxLookupsInAll = u64{1} << 22;

void check_ranks(const Study& study, const World& world, bool any_ranks) {
  const auto fewer = [&](const Settings& a, const Settings& b) {
    return ranks_in(a, world) < ranks_in(b, world);
  };
  const Settings& largest = *std::ranges::max_element(study.settings, fewer);
  const u64 ranks = ranks_in(largest, world);
  if (any_ranks || ranks <= world.ranks.size()) return;
  largest.refuse("run.ranks",
                 "run.ranks is {0}, but the job has {1}; start it with mpirun -np {0}, or lower "
                 "run.ranks",
                 ranks, counted(world.ranks.size(), "rank"));
}

}  // namespace

Schedule::Schedule(const Study& study, const World& world, Sources& sources, bool any_ranks) {
  world.ranks.agree([&] { check_ranks(study, world, any_ranks); });
  u64 lookups = 0;
  for (u64 k = study.chosen.begin; k < study.chosen.end; ++k) {
    const Settings& settings = study.settings_of(k);
    const u64 ranks = ranks_in(settings, world);
    const Team& team = teams_.try_emplace(ranks, world, ranks).first->second;
    const OpenDatabase source = sources.open(settings, ranks);
    Entry& entry = entries_[k] = {.team = &team};
    team.run([&] { entry.job = make_case(settings, team.world(), source, ranks); });
    world.ranks.on_leader([&] {
      lookups += job(k).lookups;
      if (lookups <= kMaxLookupsInAll) return;
      fail(Status::bad_input,
           "{}: cases {} to {} make {} lookups, and a run may make {}; ask for fewer, or run one "
           "case at a time with --case",
           study.path.string(), study.chosen.begin, k, with_commas(lookups),
           with_commas(kMaxLookupsInAll));
    });
  }
}

}  // namespace octopir
