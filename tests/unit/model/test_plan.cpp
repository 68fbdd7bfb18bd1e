// The planner's arithmetic and choices, with rates that are given and not measured.
#include <gmock/gmock.h>

#include "model/exchanges.hpp"
#include "model/plan.hpp"
#include "schemes/registry.hpp"

namespace octopir::model {
namespace {

using testing::HasSubstr;

/// Every phase takes its nominal nanoseconds.
Rates nominal(const Settings& /*settings*/ = Settings()) {
  return {.rungs = {Rung{.bytes = 1, .rates = {1e-9, 1e-9, 1e-9, 1e-9, 1e-9}}}};
}

Question question_on(Blocks database, std::string_view network) {
  return {.scenario = {.database = database, .network = network_from(network)}};
}

const Candidate& named(const Plan& plan, std::string_view name) {
  for (const Candidate& candidate : plan.candidates) {
    if (candidate.profile.name == name) return candidate;
  }
  throw std::out_of_range(std::string(name));
}

Profile two_servers_with_a_hint() {
  return {
      .servers = 2,
      .key_bytes = 50'000,
      .query_bytes = 200'000,
      .reply_bytes = 450'000,
      .hint_bytes = 9'000'000,
      .stages = {{10, 100, Exchange::bit_xor}, {2, 100}},
      .work = {
          .query = 1e9, .scan = 20e9, .repeated = 3e9, .later = 8e9, .decode = 5e9, .setup = 60e9}};
}

TEST(Rates, AreInterpolatedOnTheLadderAndHeldBeyondIt) {
  const Rates rates{.rungs = {Rung{1600, {0, 8}}, Rung{400, {5, 4}}, Rung{100, {7, 2}}}};
  EXPECT_DOUBLE_EQ(rates.at(Phase::scan, 1e12), 8);
  EXPECT_DOUBLE_EQ(rates.at(Phase::scan, 800), 6);
  EXPECT_DOUBLE_EQ(rates.at(Phase::scan, 400), 4);
  EXPECT_DOUBLE_EQ(rates.at(Phase::scan, 1), 2);
  EXPECT_DOUBLE_EQ(rates.at(Phase::query, 1600), 5) << "the top rung did not time it";
  EXPECT_DOUBLE_EQ(rates.at(Phase::setup, 800), 6) << "no rung timed it";
}

TEST(Estimate, SendsEveryServersMessagesOverOneLink) {
  Scenario scenario = question_on({10, 100}, "home").scenario;
  scenario.network.latency_seconds = 0.25;
  scenario.queries = 5;
  const Estimate made = estimate(two_servers_with_a_hint(), nominal(), scenario);
  EXPECT_NEAR(made.seconds.upload, 2, 1e-9);      // 4 Mbit at 2 Mbit/s
  EXPECT_NEAR(made.seconds.download, 0.8, 1e-9);  // 7.2 Mbit at 9 Mbit/s
  EXPECT_NEAR(made.seconds.hint, 1.65, 1e-9);     // a fifth of 8 s and a round trip
  EXPECT_NEAR(made.seconds.evaluate, 31, 1e-9);
  EXPECT_NEAR(made.seconds.total(), 1 + 2 + 31 + 0.8 + 5 + 0.25 + 1.65, 1e-9);
  EXPECT_NEAR(made.setup_seconds, 60, 1e-9);
}

TEST(Estimate, DividesOnlyWhatRanksCanShare) {
  Scenario scenario = question_on({10, 100}, "lan").scenario;
  const auto evaluate = [&](u64 ranks) {
    scenario.ranks = ranks;
    return estimate(two_servers_with_a_hint(), nominal(), scenario).seconds.evaluate;
  };
  EXPECT_NEAR(evaluate(3), 31, 1e-9) << "the smaller group has one rank";
  EXPECT_NEAR(evaluate(8), 20 * 0.3 + 3 + 4, 0.01) << "3 of the 10 rows, and 1 of the 2";
  EXPECT_NEAR(evaluate(1024), 2 + 3 + 4, 0.01) << "ranks beyond the rows are idle";
}

TEST(Exchanges, SendEachSelectorOnceAndFoldSumsUpATree) {
  const Profile profile{.query_bytes = 64'000,
                        .reply_bytes = 1000,
                        .stages = {{64'000, 1000, Exchange::bit_xor}},
                        .selectors = {.bits = 8}};
  const Fabric megabyte_a_second{.gbits = 0.008};
  const auto seconds = [&](u64 ranks, double queries, const Fabric& fabric) {
    return exchange_seconds(profile, {ranks, 1}, queries, fabric);
  };
  EXPECT_EQ(seconds(1, 1, megabyte_a_second), 0);
  // The query, seven sums at each of two levels, and the reply.
  EXPECT_NEAR(seconds(64, 1, megabyte_a_second), 0.064 + 2 * 0.007 + 0.001, 1e-4);
  EXPECT_NEAR(seconds(64, 10, megabyte_a_second), 0.79, 1e-3);
  // On two nodes, each one's link is taken to carry half of the first level's 56 sums.
  EXPECT_NEAR(seconds(64, 1, {.ranks_per_node = 32, .gbits = 0.008}), 0.064 + 0.028 + 0.008, 1e-4);
}

TEST(Machine, TimesABatchBetweenAndBeyondThoseThatWereTimed) {
  Machine node{.scan_threads = 2};
  for (const kernels::Measurement& row :
       {kernels::Measurement{"XOR scan", "avx2", "4 KiB rows, batch 1", "B/s", 1},
        kernels::Measurement{"XOR scan", "avx2", "32 KiB rows, batch 1", "B/s", 2},
        kernels::Measurement{"XOR scan", "avx2", "32 KiB rows, batch 9", "B/s", 3}}) {
    node.scans.push_back(scan_rate_in(row).value());
  }
  const auto seconds = [&](u64 row_bytes, double batch) {
    return node.seconds_per_byte(Scan::bit_xor, false, row_bytes, batch).value();
  };
  EXPECT_DOUBLE_EQ(seconds(100, 1), 2);
  EXPECT_DOUBLE_EQ(seconds(kMiB, 1), 1);
  EXPECT_DOUBLE_EQ(seconds(4 * kKiB, 5), 4);
  EXPECT_DOUBLE_EQ(seconds(4 * kKiB, 18), 12);
  EXPECT_FALSE(node.seconds_per_byte(Scan::bit_xor, true, 1, 1));
  EXPECT_FALSE(node.seconds_per_byte(Scan::bytes, false, 1, 1));
}

/// It takes 1,000 s on one rank, and moves next to nothing.
Sizing sized(Targets targets, u64 memory_bytes = kGiB) {
  const Profile profile{
      .reply_bytes = 1, .stages = {{u64{1} << 20, 1, Exchange::bit_xor}}, .work = {.scan = 1e12}};
  const Scenario scenario{.database = {u64{1} << 20, 1},
                          .node = {.cores = 4, .memory_bytes = memory_bytes},
                          .targets = targets};
  return estimate(profile, nominal(), scenario).sizing;
}

TEST(Sizing, TakesTheFewestRanksAndThenWholeNodes) {
  EXPECT_EQ(sized({.seconds = 1001}).cluster.value().ranks, 1);
  EXPECT_EQ(sized({.seconds = 400}).cluster.value().ranks, 3);
  EXPECT_EQ(sized({.seconds = 240}).cluster.value().ranks, 8);
  EXPECT_EQ(sized({.seconds = 9}).cluster.value().nodes, 28);
  EXPECT_THAT(sized({.seconds = 0.001}).obstacle, HasSubstr("quickest pass"));
  EXPECT_THAT(sized({.seconds = 9}, kMiB).obstacle, HasSubstr("memory"));
}

TEST(Sizing, MeetsARateAndCountsTheWaitForAPassUnderWay) {
  const Cluster busy = sized({.lookups_per_second = 0.099}).cluster.value();
  EXPECT_EQ(busy.ranks * busy.replicas, 100);
  // With p ranks, a pass takes 1000 / p and is under way for 99 / p of the time.
  const Cluster prompt = sized({.seconds = 10, .lookups_per_second = 0.099}).cluster.value();
  EXPECT_EQ(prompt.ranks * prompt.replicas, 164);
  EXPECT_LE(prompt.pass_seconds + prompt.wait_seconds, 10);
}

TEST(Estimate, TakesTheScansRateAtTheSizeOfANodesShards) {
  Scenario scenario = question_on({10, 100}, "lan").scenario;
  scenario.ranks = 10;
  const Profile profile{.stages = {{10, 100}}, .work = {.scan = 10}};
  Rates rates{.rungs = {Rung{400, {0, 7}}, Rung{100, {0, 3}}}};
  EXPECT_NEAR(estimate(profile, rates, scenario).seconds.evaluate, 3, 0.001);
  rates.ranks = 4;
  EXPECT_NEAR(estimate(profile, rates, scenario).seconds.evaluate, 7, 0.001);
}

TEST(Work, OfEverySchemeGrowsWithTheDatabase) {
  const Plan small = make_plan(question_on({1 << 12, 256}, "lan"), nominal);
  const Plan large = make_plan(question_on({1 << 18, 256}, "lan"), nominal);
  ASSERT_EQ(small.candidates.size(), scheme_types().size());
  for (const Candidate& candidate : large.candidates) {
    SCOPED_TRACE(candidate.profile.name);
    const Work& less = named(small, candidate.profile.name).profile.work;
    const Work& more = candidate.profile.work;
    EXPECT_GT(less.scan, 0);
    EXPECT_GT(less.decode, 0);
    EXPECT_EQ(less.query > 0, candidate.profile.query_bytes > 0);
    EXPECT_EQ(less.setup > 0, !candidate.profile.setup_stages.empty());
    EXPECT_GT(more.scan, 8 * less.scan);
    EXPECT_LT(more.scan, 512 * less.scan);
  }
}

TEST(Plan, AccountsForEverySchemeAtExtremeShapes) {
  for (const Blocks shape : {Blocks{1, 1}, Blocks{1, kGiB}, Blocks{1'000'000'000, 1000},
                             Blocks{u64{1} << 48, 256}, Blocks{u64{1} << 26, kGiB}}) {
    Question question = question_on(shape, "home");
    question.scenario.ranks = 1024;
    const Plan plan = make_plan(question, nominal);
    EXPECT_EQ(plan.candidates.size() + plan.refusals.size(), scheme_types().size());
    for (const Candidate& candidate : plan.candidates) {
      EXPECT_TRUE(std::isfinite(candidate.total()) && candidate.total() > 0)
          << candidate.profile.name << " on " << shape.count << " x " << shape.bytes;
    }
  }
}

TEST(Plan, LetsAnInsecureSchemeWinOnlyWhenAsked) {
  Question question = question_on({1 << 20, 1024}, "home");
  question.schemes = {"aguilar-gaborit", "trivial"};
  EXPECT_EQ(make_plan(question, nominal).winner()->profile.name, "trivial");
  question.insecure = true;
  EXPECT_EQ(make_plan(question, nominal).winner()->profile.name, "aguilar-gaborit");
}

TEST(Plan, KeepsWithinTheServersThatAreTrusted) {
  Question question = question_on({1 << 20, 1024}, "home");
  question.schemes = {"dpf", "trivial"};
  const Plan plan = make_plan(question, nominal);
  EXPECT_EQ(plan.winner()->profile.name, "dpf");
  EXPECT_EQ(plan.winner(1)->profile.name, "trivial");
  question.max_servers = 1;
  question.schemes = {"dpf"};
  EXPECT_EQ(make_plan(question, nominal).winner(), nullptr);
}

TEST(Plan, ListsARefusalWithoutCalibratingForIt) {
  Question question = question_on({1, kGiB}, "lan");
  question.schemes = {"dj-tree"};
  const Plan plan = make_plan(question, [](const Settings&) -> Rates { throw std::exception(); });
  ASSERT_EQ(plan.refusals.size(), 1U);
  EXPECT_THAT(plan.refusals[0].reason, HasSubstr("in blocks of at most 256 MiB"));
}

}  // namespace
}  // namespace octopir::model
