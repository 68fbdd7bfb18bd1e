#include "model/plan.hpp"

#include <set>

#include "base/text.hpp"
#include "model/calibration.hpp"
#include "schemes/registry.hpp"

namespace octopir::model {
namespace {

constexpr std::string_view kPrefix = "scheme.";
constexpr auto kInsecureKey = "scheme.insecure";

std::vector<const SchemeType*> types_in(const Question& question) {
  std::set<const SchemeType*> named;
  for (const std::string& name : question.schemes) {
    Settings settings;
    settings.set("scheme.name", {{name}, "--scheme"});
    named.insert(&scheme_type(settings));
  }
  std::vector<const SchemeType*> types;
  for (const SchemeType& type : scheme_types()) {
    if (named.empty() || named.contains(&type)) types.push_back(&type);
  }
  return types;
}

void refuse_unknown_options(const Settings& options, std::span<const SchemeType* const> types) {
  std::vector<std::string> known;
  for (const SchemeType* type : types) {
    for (const Option& option : type->options) known.push_back(std::string(kPrefix) + option.name);
  }
  for (const auto& [key, setting] : options.all()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    const std::string meant = nearest(key, known);
    options.refuse(key, "no scheme in the plan has the option '{}'; {}", key,
                   meant.empty() ? "octopir schemes lists their options"
                                 : fmt::format("did you mean '{}'?", meant));
  }
}

/// Weak parameters are allowed, so that they can be shown with their label.
Settings settings_for(const SchemeType& type, const Settings& options) {
  Settings settings(type.name);
  settings.set("scheme.name", {{type.name}, type.name});
  settings.set(kInsecureKey, {{true}, type.name});
  bool chosen = false;
  for (const Option& option : type.options) {
    const auto given = options.all().find(std::string(kPrefix) + option.name);
    if (given == options.all().end()) continue;
    settings.set(given->first, {given->second.value, fmt::format("--set, for {}", type.name)});
    chosen = true;
  }
  // What is refused on the smallest database is a bad option, and not a limit of the scheme.
  if (chosen) make_scheme({1, kCalibrationRecordBytes}, settings);
  return settings;
}

std::string database_section(const Scenario& scenario) {
  if (scenario.path) return fmt::format("path = {}\n", Value{*scenario.path}.as_toml());
  return fmt::format("records = {}\nrecord_bytes = {}\n", scenario.database.count,
                     scenario.database.bytes);
}

/// One pass: for a client's list of keys, or else for a batch of single lookups.
std::string query_section(const Estimate& made, const Scenario& scenario) {
  if (scenario.keys > 1) {
    return fmt::format("random = {0}\nbatch = {0}\ntogether = true\n", scenario.keys);
  }
  return made.batch > 1 ? fmt::format("random = {0}\nbatch = {0}\n", made.batch) : "random = 1\n";
}

bool has_batches(const Scenario& scenario) {
  return scenario.keys * scenario.blocks_per_key * scenario.batch.value_or(1) > 1 ||
         scenario.targets.lookups_per_second;
}

}  // namespace

const Candidate* Plan::winner(u64 servers) const {
  const auto found = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
    return candidate.eligible && candidate.profile.servers <= servers;
  });
  return found == candidates.end() ? nullptr : &*found;
}

Plan make_plan(const Question& question, const RatesOf& rates_of,
               const ScanRatesOf& scan_rates_of) {
  const std::vector<const SchemeType*> types = types_in(question);
  refuse_unknown_options(question.options, types);

  Plan plan;
  for (const SchemeType* type : types) {
    const Settings settings = settings_for(*type, question.options);
    try {
      plan.candidates.push_back(
          {make_scheme(question.scenario.database, settings).profile, settings});
    } catch (const Error& error) {
      if (error.status() != Status::bad_input) throw;
      const std::string_view message = error.what();  // "<origin>: <reason>"
      const std::size_t colon = message.find(": ");
      plan.refusals.push_back(
          {type->name, std::string(message.substr(colon == message.npos ? 0 : colon + 2))});
    }
  }

  for (Candidate& candidate : plan.candidates) {
    Scenario scenario = question.scenario;
    const std::optional<Scan> scan = scan_of(candidate.profile.name);
    if (scan && scan_rates_of && scenario.node.is_here && has_batches(scenario)) {
      scenario.node.scans = scan_rates_of(*scan);
    }
    candidate.estimate = estimate(candidate.profile, rates_of(candidate.settings), scenario);
    candidate.eligible = candidate.profile.servers <= question.max_servers &&
                         (question.insecure || !candidate.insecure());
    const std::string& obstacle = candidate.estimate.sizing.obstacle;
    if (!obstacle.empty()) plan.misses.push_back({candidate.profile.name, obstacle});
  }
  std::erase_if(plan.candidates, [](const Candidate& candidate) {
    return !candidate.estimate.sizing.obstacle.empty();
  });
  std::ranges::stable_sort(plan.candidates, {}, [](const Candidate& candidate) {
    return std::tuple(!candidate.eligible, candidate.nodes(), candidate.total());
  });
  return plan;
}

std::string deck_of(const Candidate& candidate, const Scenario& scenario) {
  const Estimate& made = candidate.estimate;
  const u64 ranks =
      made.sizing.cluster ? candidate.profile.servers * made.ranks_per_server : scenario.ranks;
  std::string options;
  for (const auto& [key, setting] : candidate.settings.all()) {
    if (key == "scheme.name" || (key == kInsecureKey && !candidate.insecure())) continue;
    options += fmt::format("{} = {}\n", key.substr(kPrefix.size()), setting.value.as_toml());
  }
  return fmt::format(R"(# From octopir plan, for {} and a network of {}/{} Mbit/s.
# Predicted: {} on the server, and {} end to end.

[database]
{}
[scheme]
name = "{}"
{}
[query]
{}
[run]
threads = {}
warmup = 1
repeat = 3
)",
                     counted(ranks, "rank"), scenario.network.down_mbits, scenario.network.up_mbits,
                     human_seconds(made.seconds.evaluate), human_seconds(candidate.total()),
                     database_section(scenario), candidate.profile.name, options,
                     query_section(made, scenario), scenario.threads);
}

}  // namespace octopir::model
