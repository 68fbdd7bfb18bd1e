#include "cli/plan_arguments.hpp"

#include <omp.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/machine_file.hpp"
#include "config/deck.hpp"
#include "config/quantity.hpp"
#include "mpi/threads.hpp"
#include "schemes/choice.hpp"
#include "store/database.hpp"
#include "study/case.hpp"

namespace octopir::cli {
namespace {

constexpr u64 kMaxPlannedRanks = u64{1} << 20;
constexpr u64 kMaxPlannedKeys = u64{1} << 16;

/// Of a database that is given as a size: the paged layout's smallest page.
constexpr u64 kUsualBlockBytes = 4 * kKiB;

void read_database_file(const fs::path& path, model::Scenario& scenario) {
  const Shape shape = open_database(path)->shape();
  scenario.database = {shape.blocks, shape.block_bytes};
  scenario.path = fs::absolute(path).string();
  scenario.blocks_per_key = layout_of(shape).blocks_per_lookup();
  scenario.paged = layout_of(shape).proves_blocks();
}

void read_database(const QuestionArguments& a, model::Scenario& scenario) {
  if (std::error_code ignored; a.database && fs::exists(*a.database, ignored)) {
    if (a.record_bytes) {
      fail(Status::bad_input, "--record-bytes: {} has blocks of its own; leave it out",
           *a.database);
    }
    return read_database_file(*a.database, scenario);
  }
  if (a.database) {
    const std::optional<u64> size = parse_size(*a.database);
    if (size.value_or(0) == 0) {
      fail(Status::bad_input, "{}: no such file; give a database, or a size such as 1TB",
           *a.database);
    }
    const u64 bytes = a.record_bytes.value_or(std::min(kUsualBlockBytes, *size));
    scenario.database = {ceil_div(*size, bytes), bytes};
  } else if (a.records && a.record_bytes) {
    scenario.database = {*a.records, *a.record_bytes};
  } else {
    fail(Status::bad_input,
         "give a database, a size such as 1TB, or both --records and --record-bytes");
  }
  fixed_shape(scenario.database.count, scenario.database.bytes);  // refuses one past the limits
}

void read_cluster(const QuestionArguments& a, model::Scenario& scenario) {
  const model::Machine& node = scenario.node =
      a.machine ? read_machine(*a.machine) : model::this_machine();
  if (a.threads > node.cores) {
    fail(Status::bad_input, "--threads is {}, but {} has {}; {}", *a.threads,
         a.machine.value_or("this machine"), counted(node.cores, "core"),
         a.machine ? "give fewer" : "give fewer, or plan for another node with --machine");
  }
  const u64 here = model::this_machine().cores;
  if (a.machine || a.threads) {
    omp_set_num_threads(
        static_cast<int>(granted_threads(std::min(a.threads.value_or(node.scan_threads), here))));
  }
  scenario.calibrated_threads = static_cast<u64>(omp_get_max_threads());
  scenario.threads =
      a.machine ? a.threads.value_or(node.scan_threads) : scenario.calibrated_threads;

  const bool has_gpus = node.gpus > 0 && std::ranges::any_of(node.scans, &model::ScanRate::on_gpu);
  if (a.device && a.device != "cpu" && a.device != "cuda") {
    fail(Status::bad_input, "--device is '{}'; choose cpu or cuda", *a.device);
  }
  if (a.device == "cuda" && !has_gpus) {
    fail(
        Status::bad_input,
        "--device cuda needs --machine, with a file from octopir bench --json on a node with GPUs");
  }
  scenario.on_gpus = has_gpus && a.device != "cpu";
  if (a.interconnect) {
    scenario.interconnect_gbits =
        model::decimal_in(*a.interconnect, 0.001, 1e6, "--interconnect, in Gbit/s,");
  }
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

/// Puts the scheme that `auto` stands for in its place, with the options that it leaves.
void resolve_automatic(model::Question& question) {
  if (std::erase(question.schemes, kAutomatic) == 0) return;
  question.options.set("scheme.name", {{std::string(kAutomatic)}, "--scheme"});
  const Choice choice = automatic_choice(question.scenario.database, question.options);
  note(choice.reason);
  question.schemes.push_back(choice.settings.text("scheme.name").value());
  question.options = choice.settings;
  question.options.erase("scheme.name");
}

}  // namespace

void QuestionArguments::declare(const Parser& parser) {
  model::Scenario& scenario = given.scenario;
  const Argument source =
      parser.text("database", database, "DB.h5|SIZE", "A database, or a size such as 1TB");
  parser.number("--records", records, {1, kMaxRecords + 1}, "How many, in place of that")
      .excludes(source);
  parser.size("--record-bytes", record_bytes, {1, kMaxRecordBytes + 1},
              "The size of each (default, with a size: 4 KiB)");
  parser.text("--network", network, "NAME|DOWN/UP",
              fmt::format("The client's link, in Mbit/s: {} (default {})", model::named_networks(),
                          network));
  parser.text("--latency", latency, "MS", "A round trip, in milliseconds (default 0)");
  parser.number("--keys", scenario.keys, {1, kMaxPlannedKeys + 1},
                "How many keys one lookup asks for, as with --keys-from (default 1)");
  parser.number("--queries", scenario.queries, {1, kLargestInteger},
                "How many lookups share one download of a hint (default 1)");
  parser.number("--batch", scenario.batch, {1, kMaxBatch + 1},
                "How many lookups share a pass (default: 1, or the best for --target-rate)");
  const Argument ranks = parser.number("--ranks", scenario.ranks, {1, kMaxPlannedRanks + 1},
                                       "Ranks in all, which a scheme's servers share (default 1)");
  parser.text("--target-ms", target_ms, "MS", "Find the cluster that answers within this time")
      .excludes(ranks);
  parser
      .text("--target-rate", target_rate, "LOOKUPS_PER_S",
            "Find the cluster that answers so many lookups a second")
      .excludes(ranks);
  parser.text("--machine", machine, "MACHINE.json",
              "A node, from octopir bench --json (default: this machine)");
  parser.text("--device", device, "cpu|cuda", "What scans (default: that node's GPUs, if any)");
  parser.number("--threads", threads, {1, kMaxThreads + 1},
                "Threads of each rank (default: that file's, OMP_NUM_THREADS, or all)");
  parser.text("--interconnect", interconnect, "GBITS", "Each node's link, in Gbit/s (default 100)");
  parser.number("--max-servers", given.max_servers, {1, kLargestInteger},
                "The most servers that you can trust not to collude (default: any number)");
  parser.flag("--insecure", given.insecure, "Let an insecure scheme win");
  parser.texts("--scheme", given.schemes, "NAME", "Compare only these, or auto's (default: all)");
  parser.overrides(overrides);
}

model::Question QuestionArguments::question() const {
  model::Question question = given;
  model::Scenario& scenario = question.scenario;
  read_database(*this, scenario);
  scenario.network = model::network_from(network);
  scenario.network.latency_seconds =
      1e-3 * model::decimal_in(latency, 0, 1e7, "--latency, in milliseconds,");
  if (target_ms) {
    scenario.targets.seconds = 1e-3 * model::decimal_in(*target_ms, 0.001, 1e9, "--target-ms");
  }
  if (target_rate) {
    scenario.targets.lookups_per_second =
        model::decimal_in(*target_rate, 0.0001, 1e9, "--target-rate, in lookups a second,");
  }
  read_cluster(*this, scenario);
  read_overrides(overrides, question);
  resolve_automatic(question);
  return question;
}

}  // namespace octopir::cli
