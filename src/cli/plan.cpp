#include "model/plan.hpp"

#include <omp.h>
#include <unistd.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/plan_views.hpp"
#include "config/deck.hpp"
#include "kernels/runtime/isa.hpp"
#include "model/calibration.hpp"
#include "mpi/threads.hpp"
#include "store/database.hpp"

namespace octopir::cli {
namespace {

constexpr u64 kMaxRanks = u64{1} << 20;

struct PlanArguments {
  model::Question question;
  std::string network;
  std::string latency = "0";
  std::optional<std::string> interconnect;
  std::optional<u64> threads;
  std::vector<std::string> overrides;
  std::optional<fs::path> deck;
  bool force = false;
  bool recalibrate = false;
  bool json = false;
};

void declare(const Parser& parser, PlanArguments& a) {
  model::Scenario& scenario = a.question.scenario;
  parser.number("--records", scenario.database.count, {1, kMaxRecords + 1}, "How many").required();
  parser
      .size("--record-bytes", scenario.database.bytes, {1, kMaxRecordBytes + 1}, "The size of each")
      .required();
  parser
      .text("--network", a.network, "NAME|DOWN/UP",
            "The client's link, in Mbit/s: " + model::named_networks())
      .required();
  parser.text("--latency", a.latency, "MS", "A round trip, in milliseconds (default 0)");
  parser.number("--queries", scenario.queries, {1, kLargestInteger},
                "How many queries share one download of a hint (default 1)");
  parser.number("--ranks", scenario.ranks, {1, kMaxRanks + 1},
                "Ranks in all, which a scheme's servers share (default 1)");
  parser.number("--threads", a.threads, {1, static_cast<u64>(omp_get_num_procs()) + 1},
                "Threads of each rank (default: OMP_NUM_THREADS, or all of this machine's)");
  parser.text("--interconnect", a.interconnect, "GBITS", "Between ranks, in Gbit/s (default 100)");
  parser.number("--max-servers", a.question.max_servers, {1, kLargestInteger},
                "The most servers that you can trust not to collude (default: any number)");
  parser.flag("--insecure", a.question.insecure, "Let an insecure scheme win");
  parser.texts("--scheme", a.question.schemes, "NAME", "Compare only these (default: all)");
  parser.overrides(a.overrides);
  const Argument deck = parser.text("-o,--output", a.deck, "DECK", "Write a deck for the winner");
  parser.flag("--force", a.force, "Replace that deck if it exists").needs(deck);
  parser.flag("--recalibrate", a.recalibrate, "Measure this machine again");
  parser.flag("--json", a.json, "Print JSON");
}

/// `--set` takes a deck's keys, so the two that have flags of their own also work that way.
void read_overrides(const std::vector<std::string>& overrides, model::Question& question) {
  Deck deck("", "--set");
  for (const std::string& assignment : overrides) deck.override_with(assignment);
  if (deck.cases() > 1) {
    fail(Status::bad_input, "--set: a plan has no sweep; make one plan for each value");
  }
  Settings& options = question.options = deck.settings_of(0);
  if (const auto name = options.text("scheme.name")) question.schemes.push_back(*name);
  question.insecure |= options.flag("scheme.insecure").value_or(false);
  options.erase("scheme.name");
  options.erase("scheme.insecure");
}

model::Question question_in(const PlanArguments& arguments) {
  model::Question question = arguments.question;
  model::Scenario& scenario = question.scenario;
  fixed_shape(scenario.database.count, scenario.database.bytes);  // refuses one past the limits
  scenario.network = model::network_from(arguments.network);
  scenario.network.latency_seconds =
      1e-3 * model::decimal_in(arguments.latency, 0, 1e7, "--latency, in milliseconds,");
  if (arguments.interconnect) {
    scenario.interconnect_gbits =
        model::decimal_in(*arguments.interconnect, 0.001, 1e6, "--interconnect, in Gbit/s,");
  }
  read_overrides(arguments.overrides, question);
  return question;
}

void check_deck(const fs::path& path, bool force) {
  check_writable(path);
  std::error_code ignored;
  if (!force && fs::is_regular_file(path, ignored)) {
    fail(Status::bad_input, "{} exists; choose another name, or replace it with --force",
         path.string());
  }
}

Machine this_machine() {
  return {.processor = kernels::processor_name(),
          .threads = static_cast<u64>(omp_get_max_threads()),
          .cores = static_cast<u64>(omp_get_num_procs()),
          .memory_bytes = static_cast<u64>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
}

Status plan(const PlanArguments& arguments) {
  const model::Question question = question_in(arguments);
  if (arguments.deck) check_deck(*arguments.deck, arguments.force);
  if (arguments.threads) omp_set_num_threads(static_cast<int>(granted_threads(*arguments.threads)));

  model::Calibration calibration(question.scenario.ranks, arguments.recalibrate);
  const model::Plan plan = model::make_plan(
      question, [&](const Settings& settings) { return calibration.rates_of(settings); });
  const PlanView view{question.scenario, plan, this_machine()};
  print(arguments.json ? view.as_json() : view.as_text());
  if (!arguments.deck) return Status::done;

  const model::Candidate* winner = plan.winner();
  if (winner == nullptr) {
    fail(Status::bad_input, "{}: not written, as no scheme qualifies; allow more of them",
         arguments.deck->string());
  }
  write_file(*arguments.deck, bytes_of(deck_of(*winner, question.scenario, view.machine.threads)));
  note(fmt::format("wrote {} for {}", arguments.deck->string(), winner->profile.name));
  return Status::done;
}

}  // namespace

Command plan_command() {
  return {"plan", "Predict which scheme is fastest for a database, a network and a cluster",
          "octopir plan --records 1048576 --record-bytes 1024 --network home",
          with_arguments(declare, plan)};
}

}  // namespace octopir::cli
