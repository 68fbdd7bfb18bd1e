#include "study/experiment.hpp"

#include "base/stopwatch.hpp"
#include "schemes/batch_code/code.hpp"
#include "schemes/device_server.hpp"
#include "study/examiner.hpp"
#include "study/footprint.hpp"

namespace octopir {
namespace {

/// The start of each server's first query, past a seed that all share. Two of dpf's keys have the
/// same end.
std::vector<Bytes> samples_of(const std::vector<std::vector<Query>>& queries, u64 skipped) {
  constexpr u64 kSampleBytes = 16;
  std::vector<Bytes> samples;
  for (const std::vector<Query>& batch : queries) {
    const ByteView first = ByteView(batch.front().bytes).subspan(skipped);
    samples.push_back(copy_of(first.first(std::min<u64>(first.size(), kSampleBytes))));
  }
  return samples;
}

/// Fetches the case's targets in `which`, with one pass over the database.
Pass run_pass(const Case& job, const World& world, const Deployment& deployment,
              std::optional<Examiner>& examiner, Range which, Outcome& outcome) {
  const Batching batching = job.batching(which.size());
  Pass pass{.lookups = which.size()};
  std::vector<std::vector<Query>> queries;
  world.ranks.on_leader([&] {
    queries = examiner->ask(which);
    pass.query = examiner->query_seconds();
    if (outcome.samples.empty())
      outcome.samples = samples_of(queries, batching.coded_size > 0 ? sizeof(batch_code::Seed) : 0);
  });

  Round round = deployment.ask(batching.profile, batching.queries, std::move(queries));
  pass.answer = round.answer_seconds;
  pass.read = round.read_seconds;
  pass.ranks = std::move(round.phases);

  world.ranks.on_leader([&] {
    LookupResults results = examiner->finish(std::move(round.replies));
    pass.decode = examiner->decode_seconds();
    outcome.suspects.merge(results.suspects);
    for (u64 i = which.begin; Fetched & fetched : results.fetched) {
      Fetched& kept = outcome.fetched[i++];
      if (kept.problem.empty()) kept = std::move(fetched);
    }
  });
  return pass;
}

std::string kernel_of(const Batching& batching, const Hardware& hardware) {
  if (hardware.device == "cpu") return make_server(batching.profile)->kernel(batching.queries);
  return make_device_server(batching.profile)->kernel(batching.queries);
}

u64 count_gpus(const Ranks& ranks, const Hardware& mine) {
  const std::vector<Digest> all = ranks.collect(sha256(bytes_of(mine.gpu)));
  std::set<Digest> distinct(all.begin(), all.end());
  distinct.erase(sha256({}));
  return distinct.size();
}

/// The bound on any answer. Reads that ran in turn with the passes are the better measure of it.
/// Otherwise a few are timed now, and a large shard is read only once.
std::vector<double> time_bound(const Case& job, const Deployment& deployment,
                               const std::vector<Pass>& passes) {
  constexpr u64 kMostTrials = 7;
  constexpr double kEnoughSeconds = 0.25;
  std::vector<double> trials;
  if (job.deployment.baseline) {
    for (const Pass& pass : passes) trials.push_back(pass.read);
    return trials;
  }
  for (double spent = 0; spent < kEnoughSeconds && trials.size() < kMostTrials;) {
    spent += trials.emplace_back(deployment.seconds_to_read());
  }
  return trials;
}

/// Nodes are numbered in the order of their first ranks.
std::vector<u64> nodes_of(const Ranks& ranks) {
  const u64 first_here = ranks.on_this_node().collect(ranks.rank()).front();
  std::vector<u64> nodes = ranks.collect(first_here);
  for (u64 rank = 0, seen = 0; rank < nodes.size(); ++rank) {
    nodes[rank] = nodes[rank] == rank ? seen++ : nodes[nodes[rank]];
  }
  return nodes;
}

void run_passes(const Case& job, const World& world, Outcome& outcome) {
  world.ranks.agree([&] { require_room(job, world); });
  const Stopwatch clock;
  const Deployment deployment(world.ranks, job.scheme, job.database(), job.deployment);
  const Bytes hint = deployment.hint();
  outcome.setup_seconds = world.ranks.collect(clock.seconds());
  outcome.setup_cached = std::ranges::max(world.ranks.collect<u8>(deployment.used_cache())) != 0;
  outcome.fetched.resize(job.targets.size());
  std::optional<Examiner> examiner;
  world.ranks.on_leader([&] { examiner.emplace(job, hint); });

  const auto batch_at = [&](u64 first) {
    return Range{first, std::min(first + job.batch, job.lookups)};
  };
  const Batching batching = job.batching(job.batch);
  outcome.hardware = deployment.hardware(batching.queries);
  if (batching.coded_size > 0) outcome.hardware.kernel = kernel_of(batching, outcome.hardware);
  outcome.gpus = count_gpus(world.ranks, outcome.hardware);
  for (u64 w = 0; w < job.warmup; ++w)
    run_pass(job, world, deployment, examiner, batch_at(0), outcome);
  for (u64 r = 0; r < job.repeat; ++r) {
    for (u64 first = 0; first < job.lookups; first += job.batch) {
      outcome.passes.push_back(
          run_pass(job, world, deployment, examiner, batch_at(first), outcome));
    }
  }
  outcome.bound_seconds = time_bound(job, deployment, outcome.passes);
  outcome.nodes = nodes_of(world.ranks);
  outcome.peak_bytes = world.ranks.collect(peak_memory_bytes());
  outcome.finished = true;
}

}  // namespace

Outcome run_case(const Case& job, const World& world) {
  const bool oversubscribed = use_threads(job.resources(), world);
  Outcome outcome;
  try {
    run_passes(job, world, outcome);
    world.ranks.on_leader([&] { require_records(job.targets, outcome.fetched); });
  } catch (const SharedError& error) {
    if (!outcome.finished) outcome = {};
    outcome.failure = error;
  }
  outcome.oversubscribed = oversubscribed;
  return outcome;
}

}  // namespace octopir
