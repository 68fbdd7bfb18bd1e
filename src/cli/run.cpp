#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "mpi/launch.hpp"
#include "mpi/stop.hpp"
#include "results/attributes.hpp"
#include "results/journal.hpp"
#include "results/summary.hpp"

namespace octopir::cli {
namespace {

/// Of all the cases of one run, whose targets rank 0 holds from the start.
constexpr u64 kMaxLookupsInAll = u64{1} << 22;

struct RunArguments {
  fs::path deck;
  std::vector<std::string> overrides;
  std::optional<fs::path> output;
  std::optional<u64> only_case;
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
  parser.flag("--json", a.json, "Print the prediction as JSON").needs(dry);
}

std::vector<Case> make_cases(const Study& study, const World& world, Sources& sources) {
  std::vector<Case> cases;
  cases.reserve(study.settings.size());
  for (u64 lookups = 0; const Settings& settings : study.settings) {
    lookups += cases.emplace_back(make_case(settings, world, sources.open(settings))).lookups;
    world.ranks.agree([&] {
      if (lookups <= kMaxLookupsInAll) return;
      fail(Status::bad_input,
           "{}: cases 0 to {} make {} lookups, and a run may make {}; ask for fewer, or run one "
           "case at a time with --case",
           study.path.string(), cases.size() - 1, with_commas(lookups),
           with_commas(kMaxLookupsInAll));
    });
  }
  return cases;
}

Status dry_run(const Study& study, bool json, const World& world) {
  const bool one_node = world.hosts.size() == 1;
  Sources sources(world.ranks, (one_node ? fs::temp_directory_path() : ".") / "dry-run");
  const std::vector<Case> cases = make_cases(study, world, sources);
  world.ranks.on_leader([&] {
    Json predictions = Json::array();
    for (u64 k = study.chosen.begin; const Case& job : cases) {
      if (!json) print(study.heading(k) + describe_plan(job, world));
      Json prediction{{"case", k}, {"settings", json_of(study.settings_of(k))}};
      prediction.update(prediction_of(job, world));
      predictions.push_back(std::move(prediction));
      ++k;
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
Status skip_measured(const Journal& journal, const Study& study, const std::vector<Case>& cases,
                     Bytes& skipped) {
  std::map<u64, const SavedCase*> measured;
  for (u64 i = 0; i < cases.size(); ++i) {
    const u64 k = study.chosen.begin + i;
    if (const SavedCase* saved = journal.measured(k, cases[i])) measured[k] = saved;
    skipped[i] = measured.contains(k) ? 1 : 0;
  }
  if (!measured.empty()) {
    note(fmt::format("Resuming {}, which holds {} of {}", journal.destination().path().string(),
                     measured.size(), counted(cases.size(), "case")));
  }
  Status status = Status::done;
  for (const auto& [k, saved] : measured) status = std::max(status, conclude(k, saved->failure));
  return status;
}

/// What is printed has been saved, unless saving fails: the table is then all that there is.
void save_and_print(Journal& journal, u64 k, const Case& job, const Outcome& outcome,
                    const std::string& table) {
  try {
    journal.record(k, job, outcome);
  } catch (const Error&) {
    print(table);
    throw;
  }
  print(table);
}

Status measure(const RunArguments& arguments, const Study& study, const World& world) {
  const Ranks& ranks = world.ranks;
  std::unique_ptr<Journal> journal;
  ranks.on_leader(
      [&] { journal = std::make_unique<Journal>(destination_of(arguments, study), study, world); });
  Sources sources(ranks, journal ? journal->destination().path() : fs::path());
  const std::vector<Case> cases = make_cases(study, world, sources);

  Status status = Status::done;
  Bytes skipped(cases.size());
  ranks.on_leader([&] { status = skip_measured(*journal, study, cases, skipped); });
  ranks.broadcast(skipped);
  for (u64 i = 0; i < cases.size(); ++i) {
    if (skipped[i] != 0) continue;
    if (i > 0) reset_peak_memory();
    const Outcome outcome = run_case(cases[i], world);
    ranks.on_leader([&] {
      const u64 k = study.chosen.begin + i;
      save_and_print(*journal, k, cases[i], outcome,
                     study.heading(k) + describe_outcome(cases[i], world, outcome));
      status = std::max(status, conclude(k, outcome.failure));
    });
  }
  ranks.on_leader([&] {
    const Destination& file = journal->destination();
    if (file.owned()) print("Results are in " + printable(file.path().string()) + '\n');
  });
  return ranks.collect(status).front();
}

Status run(const RunArguments& arguments) {
  if (!arguments.dry_run) stop_on_signals();
  return run_on_ranks([&](const World& world) {
    const Study study =
        read_study(world.ranks, arguments.deck, arguments.overrides, arguments.only_case);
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
