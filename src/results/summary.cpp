#include "results/summary.hpp"

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "study/footprint.hpp"

namespace octopir {
namespace {

using Table = std::vector<std::vector<std::string>>;

/// Longer lists of servers or records are cut to this many lines.
constexpr u64 kMostLines = 4;

std::string text_of(const Figure& figure) {
  if (const auto* count = std::get_if<u64>(&figure)) return with_commas(*count);
  if (const auto* real = std::get_if<double>(&figure)) return fmt::format("{:.6g}", *real);
  return std::get<std::string>(figure);
}

std::string ranks_text(Range ranks) {
  if (ranks.size() == 1) return fmt::format("rank {}", ranks.begin);
  return fmt::format("ranks {}-{}", ranks.begin, ranks.end - 1);
}

template <class Field>
double median(const std::vector<Pass>& passes, Field field) {
  std::vector<double> values;
  values.reserve(passes.size());
  for (const Pass& pass : passes) values.push_back(std::invoke(field, pass));
  return octopir::median(std::move(values));
}

/// The rank that evaluated for longest, which the others waited for.
const Phases& slowest_rank(const Pass& pass) {
  return *std::ranges::max_element(pass.ranks, {}, &Phases::evaluate);
}

double imbalance(const Pass& pass) {
  double sum = 0;
  for (const Phases& phases : pass.ranks) sum += phases.evaluate;
  return slowest_rank(pass).evaluate * static_cast<double>(pass.ranks.size()) / sum;
}

std::string gpus_text(const Outcome& outcome) {
  if (outcome.gpus == 0) return {};
  return fmt::format(", on {}{}", counted(outcome.gpus, "GPU"),
                     outcome.hardware.nccl ? " joined by NCCL" : "");
}

Table setting_rows(const Case& job, const World& world, const std::string& more = {}) {
  const Profile& profile = job.scheme.profile;
  const Shape& shape = job.database().shape();
  std::string scheme = profile.name;
  for (const auto& [name, value] : profile.parameters) {
    scheme += fmt::format(", {} {}", name, text_of(value));
  }
  const std::string records = layout_of(shape).blocks_are_records()
                                  ? human_bytes(shape.record_bytes)
                                  : fmt::format("up to {} in {}", human_bytes(shape.record_bytes),
                                                counted(shape.blocks, "block"));
  const Security& security = profile.security;
  return {
      {"database",
       fmt::format("{}: {} of {}, {}", printable(job.source.path.value_or("synthetic").string()),
                   counted(shape.records, "record"), records, human_bytes(shape.payload_bytes()))},
      {"scheme", scheme},
      {"cluster",
       fmt::format("{} of {} on {}, as {}{}{}", counted(job.placement.ranks, "rank"),
                   counted(job.resources().threads, "thread"), counted(world.hosts.size(), "node"),
                   counted(profile.servers, "server"),
                   job.placement.takes_turns() ? " taking turns" : "", more)},
      {"privacy", security.weakness.empty()
                      ? fmt::format("the choice of record is hidden from {} as long as {} ({})",
                                    profile.servers == 1 ? "the server" : "each server",
                                    security.rests_on, security.level)
                      : "INSECURE: " + security.weakness}};
}

void add_views(const Case& job, const Outcome& outcome, Table& table) {
  const Profile profile = job.stated_batch().profile;
  table.push_back({"", "(this one job plays every part, so it is a measurement and not private)"});
  for (u64 server = 0; server < std::min(profile.servers, kMostLines); ++server) {
    const Bytes& sample = outcome.samples[server];
    const u64 size = profile.key_bytes + profile.query_bytes;
    table.push_back({fmt::format("server {}", server),
                     fmt::format("{} received {}{}{}", ranks_text(job.placement.ranks_of(server)),
                                 human_bytes(size),
                                 size > sample.size() ? ", starting "
                                 : sample.empty()     ? ""
                                                      : ": ",
                                 hex(sample))});
  }
}

std::string verdict_on(const Fetched& fetched) {
  if (!fetched.problem.empty()) return "WRONG: " + fetched.problem;
  if (!fetched.too_long.empty()) return "longer than query.max_bytes";
  if (!fetched.found) return "not in the database";
  return human_bytes(fetched.record.size()) + ", verified against the database";
}

void add_records(const Case& job, const Outcome& outcome, Table& table) {
  const auto& fetched = outcome.fetched;
  if (fetched.size() > kMostLines) {
    const u64 right = std::ranges::count(fetched, "", &Fetched::problem);
    table.push_back({"fetched", fmt::format("{} of {} verified against the database{}",
                                            with_commas(right), counted(fetched.size(), "record"),
                                            right < fetched.size() ? ", the rest WRONG" : "")});
  }
  for (u64 i = 0; fetched.size() <= kMostLines && i < fetched.size(); ++i) {
    table.push_back(
        {i == 0 ? "fetched" : "", job.targets[i].name() + ": " + verdict_on(fetched[i])});
  }
  if (!outcome.suspects.empty()) {
    table.push_back({"suspects", describe_suspects(outcome.suspects)});
  }
}

void add_times(const Outcome& outcome, Table& table) {
  const std::vector<Pass>& passes = outcome.passes;
  const auto time = [&](auto field) { return human_seconds(median(passes, field)); };
  const auto phase = [&](double Phases::*field) {
    return time([field](const Pass& pass) { return slowest_rank(pass).*field; });
  };
  std::string spread;
  if (passes.size() > 1) {
    const auto [least, most] = std::ranges::minmax_element(passes, {}, &Pass::answer);
    spread = fmt::format(" (medians of {}; answer {} to {})", counted(passes.size(), "pass"),
                         human_seconds(least->answer), human_seconds(most->answer));
  }
  table.push_back({"time", fmt::format("set-up {}{}, query {}, answer {}, decode {}{}",
                                       human_seconds(std::ranges::max(outcome.setup_seconds)),
                                       outcome.setup_cached ? " (cached)" : "", time(&Pass::query),
                                       time(&Pass::answer), time(&Pass::decode), spread)});
  table.push_back({"answer", fmt::format("broadcast {}, evaluate {}, reduce {}; imbalance {:.2f} "
                                         "(slowest rank / mean)",
                                         phase(&Phases::broadcast), phase(&Phases::evaluate),
                                         phase(&Phases::reduce), median(passes, imbalance))});
}

void add_speed(const Case& job, const Outcome& outcome, Table& table) {
  const std::vector<Pass>& passes = outcome.passes;
  const auto bytes = static_cast<double>(job.database().shape().payload_bytes());
  const auto lookup_rate = [](const Pass& p) { return static_cast<double>(p.lookups) / p.answer; };
  table.push_back(
      {"throughput", fmt::format("{} of database, {:.4g} queries/s, on kernel {}",
                                 human_rate(bytes / median(passes, &Pass::answer)),
                                 median(passes, lookup_rate), outcome.hardware.kernel)});
  const double bound = octopir::median(outcome.bound_seconds);
  const double ratio = job.deployment.baseline
                           ? median(passes, [](const Pass& p) { return p.read / p.answer; })
                           : bound / median(passes, &Pass::answer);
  table.push_back(
      {"", fmt::format("{} x a plain read of the shards, at {}",
                       ratio < 0.1 ? fmt::format("{:.2g}", ratio) : fmt::format("{:.2f}", ratio),
                       human_rate(bytes / bound))});
  table.push_back({"memory", fmt::format("peak {} on a rank, for a shard of {}{}",
                                         human_bytes(std::ranges::max(outcome.peak_bytes)),
                                         human_bytes(job.shard_bytes()),
                                         outcome.hardware.streams ? ", streamed" : "")});
  if (outcome.hardware.device == "cuda") {
    table.push_back(
        {"", human_bytes(outcome.hardware.resident_bytes) + " of it resident on the GPU"});
  }
}

std::vector<std::string> bytes_row(const Case& job, u64 up, u64 down) {
  const u64 hint = job.scheme.profile.hint_bytes;
  return {"bytes", fmt::format("{} up and {} down for a {}{}", human_bytes(up), human_bytes(down),
                               job.together ? "batch" : "query",
                               hint > 0 ? ", after a hint of " + human_bytes(hint) : "")};
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::string describe_suspects(const std::set<u64>& suspects) {
  std::vector<std::string> numbers;
  numbers.reserve(suspects.size());
  for (const u64 server : suspects) numbers.push_back(std::to_string(server));
  return fmt::format("wrong replies from server{} {}", numbers.size() > 1 ? "s" : "",
                     listed(numbers, "and"));
}

std::string describe_plan(const Case& job, const World& world) {
  const Profile& profile = job.scheme.profile;
  Table table = setting_rows(job, world);
  table.push_back(
      bytes_row(job, job.stated_batch().query_bytes(), job.stated_batch().reply_bytes()));
  const bool fits = job.shard_bytes() <= job.resources().memory_bytes;
  table.push_back(
      {"memory", fmt::format("peak {} on a rank, for a shard of {}, which {} in {}",
                             human_bytes(peak_bytes_of(job)), human_bytes(job.shard_bytes()),
                             fits ? "fits" : "must stream, as it does not fit",
                             human_bytes(job.resources().memory_bytes))});
  Table costs;
  for (const auto& [name, value] : profile.costs) costs.push_back({name, text_of(value)});
  return columns(table, "  ") + "  costs of one answer, by the scheme's model\n" +
         columns(costs, "    ");
}

std::string describe_outcome(const Case& job, const World& world, const Outcome& outcome) {
  Table table = setting_rows(
      job, world, gpus_text(outcome) + (outcome.oversubscribed ? "; OVERSUBSCRIBED" : ""));
  if (outcome.finished) {
    add_views(job, outcome, table);
    add_records(job, outcome, table);
    table.push_back(bytes_row(job, outcome.fetched[0].query_bytes, outcome.fetched[0].reply_bytes));
    add_times(outcome, table);
    add_speed(job, outcome, table);
  } else {
    table.push_back({"fetched", "nothing: the case FAILED"});
  }
  return columns(table, "  ");
}

}  // namespace octopir
