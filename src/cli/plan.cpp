#include "model/plan.hpp"

#include "base/file.hpp"
#include "base/log.hpp"
#include "cli/plan_arguments.hpp"
#include "cli/plan_views.hpp"
#include "model/calibration.hpp"
#include "study/case.hpp"

namespace octopir::cli {
namespace {

struct PlanArguments {
  QuestionArguments asked;
  std::optional<fs::path> deck;
  bool force = false;
  bool recalibrate = false;
  bool json = false;
};

void declare(const Parser& parser, PlanArguments& a) {
  a.asked.declare(parser);
  const Argument deck = parser.text("-o,--output", a.deck, "DECK", "Write a deck for the winner");
  parser.flag("--force", a.force, "Replace that deck if it exists").needs(deck);
  parser.flag("--recalibrate", a.recalibrate, "Measure this machine again");
  parser.flag("--json", a.json, "Print JSON");
}

void check_deck(const fs::path& path, const model::Scenario& scenario, bool force) {
  if (scenario.keys > 1 && (!scenario.path || scenario.keys > kMaxBatch)) {
    fail(Status::bad_input,
         "{}: a deck for --keys needs a database file, and at most {} keys; or leave out -o",
         path.string(), kMaxBatch);
  }
  if (scenario.path) refuse_overwriting(*scenario.path, path);
  check_writable(path);
  std::error_code ignored;
  if (!force && fs::is_regular_file(path, ignored)) {
    fail(Status::bad_input, "{} exists; choose another name, or replace it with --force",
         path.string());
  }
}

model::Plan calibrated_plan(const model::Question& question, bool afresh) {
  const model::Scenario& scenario = question.scenario;
  const u64 ranks = scenario.targets.any() ? model::kMostServerRanks : scenario.ranks;
  model::Calibration calibration(scenario.node.is_here ? ranks : 1, afresh);
  return model::make_plan(
      question, [&](const Settings& settings) { return calibration.rates_of(settings); },
      [&](model::Scan scan) { return calibration.scan_rates(scan); });
}

Status plan(const PlanArguments& arguments) {
  const model::Question question = arguments.asked.question();
  if (arguments.deck) check_deck(*arguments.deck, question.scenario, arguments.force);
  const model::Plan plan = calibrated_plan(question, arguments.recalibrate);
  const PlanView view{question.scenario, plan};
  print(arguments.json ? view.as_json() : view.as_text());
  if (!arguments.deck) return Status::done;

  const model::Candidate* winner = plan.winner();
  if (winner == nullptr) {
    fail(Status::bad_input, "{}: not written, as no scheme qualifies; allow more of them",
         arguments.deck->string());
  }
  write_file(*arguments.deck, bytes_of(deck_of(*winner, question.scenario)));
  note(fmt::format("wrote {} for {}", arguments.deck->string(), winner->profile.name));
  return Status::done;
}

}  // namespace

Command plan_command() {
  return {"plan", "Predict which scheme is fastest, and how large a cluster it needs",
          "octopir plan 1TB --target-ms 100 --target-rate 500 --scheme auto",
          with_arguments(declare, plan)};
}

}  // namespace octopir::cli
