#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "mpi/launch.hpp"
#include "mpi/stop.hpp"
#include "results/attributes.hpp"
#include "results/journal.hpp"
#include "results/overview.hpp"
#include "results/summary.hpp"
#include "study/schedule.hpp"

namespace octopir::cli {
namespace {

struct RunArguments {
  fs::path deck;
  std::vector<std::string> overrides;
  std::optional<fs::path> output;
  std::optional<u64> only_case;
  std::optional<u64> ranks;
  bool force = false;
  bool resume = false;
  bool dry_run = false;
  bool json = false;
};

void declare(const Parser& parser, RunArguments& a) {
  parser.text("deck", a.deck, "DECK.toml", "The deck").required();
  parser.overrides(a.overrides);
  parser.text("-o,--output", a.output, "RESULTS.h5", "By default, a name that is not taken");
  const Argument force = parser.flag("--force", a.force, "Replace the results file if it exists");
  parser.flag("--resume", a.resume, "Run only the cases that the results file lacks")
      .excludes(force);
  parser.number("--case", a.only_case, {0, kLargestInteger}, "Run only this case, from 0");
  const Argument dry =
      parser.flag("--dry-run", a.dry_run, "Check the deck; predict sizes and costs");
  parser.number("--ranks", a.ranks, {1, kMostRanks + 1}, "Predict for this many ranks").needs(dry);
  parser.flag("--json", a.json, "Print the prediction as JSON").needs(dry);
}

Status dry_run(const Study& study, bool json, const World& world) {
  const bool one_node = world.hosts.size() == 1;
  Sources sources(world.ranks, (one_node ? fs::temp_directory_path() : ".") / "dry-run");
  // Alone, as on a login node, it plans for any number of ranks.
  const Schedule schedule(study, world, sources, /*any_ranks=*/world.ranks.size() == 1);
  world.ranks.on_leader([&] {
    Json predictions = Json::array();
    for (u64 k = study.chosen.begin; k < study.chosen.end; ++k) {
      const World& team = schedule.team(k).world();
      if (!json) print(study.heading(k) + describe_plan(schedule.job(k), team));
      Json prediction{{"case", k}, {"settings", json_of(study.settings_of(k))}};
      prediction.update(prediction_of(schedule.job(k), team));
      predictions.push_back(std::move(prediction));
    }
    if (json) print(dump({{"cases", predictions}}, 2) + '\n');
  });
  return Status::done;
}

Destination destination_of(const RunArguments& arguments, const Study& study) {
  using enum Destination::Existing;
  std::string stem = arguments.deck.stem().string() + "-results";
  if (arguments.only_case) stem += fmt::format("-case{}", *arguments.only_case);
  Destination destination(arguments.output, stem,
                          arguments.resume  ? resume
                          : arguments.force ? replace
                                            : keep);
  refuse_overwriting(arguments.deck, destination.path());
  for (const Settings& settings : study.settings) {
    if (const auto path = settings.text("database.path"))
      refuse_overwriting(*path, destination.path());
  }
  return destination;
}

/// Reports the failure of case `k`, if it failed.
Status conclude(u64 k, const std::optional<Error>& failure) {
  if (!failure) return Status::done;
  return report({failure->status(), fmt::format("case {}: {}", k, failure->what())});
}

/// The cases that an earlier run measured. They count towards the status as if they had run now.
Status skip_measured(const Journal& journal, const Study& study, const Schedule& schedule,
                     Bytes& skipped) {
  std::map<u64, const SavedCase*> measured;
  for (u64 i = 0; i < skipped.size(); ++i) {
    const u64 k = study.chosen.begin + i;
    if (const SavedCase* saved = journal.measured(k, schedule.job(k))) measured[k] = saved;
    skipped[i] = measured.contains(k) ? 1 : 0;
  }
  if (!measured.empty()) {
    note(fmt::format("Resuming {}, which holds {} of {}", journal.destination().path().string(),
                     measured.size(), counted(skipped.size(), "case")));
  }
  Status status = Status::done;
  for (const auto& [k, saved] : measured) status = std::max(status, conclude(k, saved->failure));
  return status;
}

/// Runs case `k` on its team. The leader records it, and returns its status.
Status run_and_record(const Study& study, const Schedule& schedule, u64 k, const Ranks& ranks,
                      Journal* journal) {
  const World& team = schedule.team(k).world();
  Outcome outcome;
  schedule.team(k).run([&] { outcome = run_case(schedule.job(k), team); });
  ranks.on_leader([&] {
    const std::string table = study.heading(k) + describe_outcome(schedule.job(k), team, outcome);
    journal->record(k, schedule.job(k), team, outcome, [k, table, failure = outcome.failure] {
      print(table);
      conclude(k, failure);
    });
  });
  return outcome.failure ? outcome.failure->status() : Status::done;
}

Status measure(const RunArguments& arguments, const Study& study, const World& world) {
  const Ranks& ranks = world.ranks;
  std::unique_ptr<Journal> journal;
  ranks.on_leader(
      [&] { journal = std::make_unique<Journal>(destination_of(arguments, study), study, world); });
  const fs::path results = journal ? journal->destination().path() : fs::path();
  Sources sources(ranks, is_stream(results) ? "results" : results);
  const Schedule schedule(study, world, sources, /*any_ranks=*/false);

  Status status = Status::done;
  Bytes skipped(study.chosen.size());
  ranks.on_leader([&] { status = skip_measured(*journal, study, schedule, skipped); });
  ranks.broadcast(skipped);
  bool ran = false;
  for (u64 k = study.chosen.begin; k < study.chosen.end; ++k) {
    if (skipped[k - study.chosen.begin] != 0) continue;
    if (k > study.chosen.begin) reset_peak_memory();
    status = std::max(status, run_and_record(study, schedule, k, ranks, journal.get()));
    ran = true;
  }
  ranks.on_leader([&] {
    journal->finish();
    if (ran && study.chosen.size() > 1) print(describe_sweep(study, journal->cases()));
    const Destination& file = journal->destination();
    if (file.owned()) print("Results are in " + printable(file.path().string()) + '\n');
  });
  return ranks.collect(status).front();
}

Status run(const RunArguments& arguments) {
  if (!arguments.dry_run) stop_on_signals();
  return run_on_ranks([&](const World& world) {
    std::vector<std::string> overrides = arguments.overrides;
    if (arguments.ranks) overrides.push_back(fmt::format("run.ranks={}", *arguments.ranks));
    const Study study = read_study(world.ranks, arguments.deck, overrides, arguments.only_case);
    return arguments.dry_run ? dry_run(study, arguments.json, world)
                             : measure(arguments, study, world);
  });
}

}  // namespace

Command run_command() {
  return {"run", "Run a deck's cases, and save the results",
          "mpirun -np 4 octopir run inputs/small.toml", with_arguments(declare, run)};
}

}  // namespace octopir::cli
