// Which GPU a rank takes, where its shard lives, and what happens when CUDA or NCCL fails.
#include "engine/gpu/nearest.hpp"
#include "engine/gpu/scanner.hpp"
#include "schemes/registry.hpp"
#include "tests/emulation/fixture.hpp"
#include "tests/support/flaky_database.hpp"

namespace octopir::test {
namespace {

using emulation::machine;
using testing::AllOf;
using testing::HasSubstr;
using testing::Property;
using testing::Throws;

template <class Error = SharedError>
auto fails_with(const std::string& text, Status status = Status::environment) {
  return Throws<Error>(
      AllOf(Property(&Error::what, HasSubstr(text)), Property(&Error::status, status)));
}

/// goldberg on 100 rows, which end in the middle of a 16-byte load.
class GpuCluster : public Emulated {
 protected:
  static constexpr Blocks kBlocks{100, 301};

  Answerer answerer(const Resources& resources = on_gpus()) const {
    return {ranks_, scheme_, database_, resources};
  }
  void expect_right_replies(const Answerer& server) const {
    expect_replies_of_the_processor(server, scheme_, database_, 1);
  }
  bool is_last() const { return ranks_.rank() + 1 == ranks_.size(); }

  const Ranks& ranks_ = world().ranks;
  const MemoryDatabase database_{seeded_bytes(1, kBlocks.total_bytes()), kBlocks.bytes};
  const Scheme scheme_ = make_scheme(kBlocks, settings_from("scheme.name = 'goldberg'"));
  const Resources automatic_{.memory_bytes = kGiB, .device = DeviceChoice::automatic};
};

TEST_F(GpuCluster, RanksTakeTheGpusThatTheySeeInTurn) {
  machine.devices = 3;
  const std::optional<Gpu> gpu = claim_gpu(ranks_, scheme_, automatic_);
  ASSERT_TRUE(gpu);
  EXPECT_EQ(machine.selected, ranks_.rank() % 3);
  EXPECT_EQ(gpu->sharers, ceil_div(ranks_.size() - ranks_.rank() % 3, 3));
  EXPECT_EQ(gpu->memory_bytes, gpu->device->free_bytes() / gpu->sharers);
}

TEST_F(GpuCluster, ARankTakesAGpuOfItsOwnNumaNode) {
  const int own = own_numa_node();
  if (std::ranges::min(ranks_.collect(own)) < 0) GTEST_SKIP() << "a rank spans several nodes";
  machine.numa_nodes = {1000, 1000, 1000, own, own, own, own, own};
  ASSERT_TRUE(claim_gpu(ranks_, scheme_, automatic_));
  EXPECT_GE(machine.selected, 3);
}

TEST(NearestGpus, AreDealtEvenly) {
  using Nodes = std::vector<int>;
  using testing::ElementsAre;
  const Nodes wiring{0, 0, 1, 1};
  EXPECT_THAT(nearest_gpus(Nodes{0, 1, 0, 1}, wiring), ElementsAre(0, 2, 1, 3));
  EXPECT_THAT(nearest_gpus(Nodes{1, 1}, wiring), ElementsAre(2, 3));
  EXPECT_THAT(nearest_gpus(Nodes{1, 1, 1, 0}, wiring), ElementsAre(2, 3, 1, 0));
  EXPECT_THAT(nearest_gpus(Nodes{0, 0, 0, 0, 0}, wiring), ElementsAre(0, 1, 2, 3, 0));
  EXPECT_THAT(nearest_gpus(Nodes{1, 1, 0, 0}, Nodes{0, 1}), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(nearest_gpus(Nodes{-1, -1, -1}, Nodes{-1, -1}), ElementsAre(0, 1, 0));
}

TEST_F(GpuCluster, OneRankWithoutAGpuDecidesForAll) {
  if (is_last()) machine.devices = 0;
  EXPECT_EQ(answerer(automatic_).hardware(1).device, "cpu");
  EXPECT_THAT([&] { answerer(); }, fails_with("no GPU: the emulation has none"));
}

TEST_F(GpuCluster, ASchemeWithNoGpuCodeStaysOnTheProcessor) {
  const Scheme trivial = make_scheme(kBlocks, settings_from("scheme.name = 'trivial'"));
  EXPECT_FALSE(claim_gpu(ranks_, trivial, automatic_));
  EXPECT_THAT([&] { claim_gpu(ranks_, trivial, on_gpus()); },
              fails_with("trivial has no GPU code", Status::bad_input));
}

TEST_F(GpuCluster, OnlyWhatDoesNotFitCrossesTheBusAgain) {
  const u64 rows = rows_of(scheme_.profile.stages.front(), ranks_.rank(), ranks_.size()).size();
  const u64 pitch = round_up(kBlocks.bytes, 16);
  for (const u64 room : {rows, rows - 1, rows / 3}) {
    // With little memory on the host, a tile is two rows, and the device holds two tiles.
    const Answerer server = answerer(on_gpus(4 * pitch, room * pitch));
    const u64 resident = room == rows ? rows : room - (room < 8 ? 2 : 4);
    EXPECT_EQ(server.hardware(1).streams, room < rows);
    EXPECT_EQ(server.hardware(1).resident_bytes, resident * kBlocks.bytes);
    for (int pass = 0; pass < 2; ++pass) {
      machine.uploaded_bytes = 0;
      expect_right_replies(server);
      EXPECT_GE(machine.uploaded_bytes, (rows - resident) * pitch);
      EXPECT_LE(machine.uploaded_bytes, (rows - resident) * (pitch + 64) + rows);
    }
  }
}

TEST_F(GpuCluster, WhatStreamsFromTheDiskIsChecked) {
  FlakyDatabase flaky(copy_of(database_.payload()), kBlocks.bytes);
  const Answerer server(ranks_, scheme_, flaky, on_gpus(6 * kBlocks.bytes, 6 * kBlocks.bytes));
  flaky.wrong_at = kBlocks.total_bytes() - 1;
  expect_right_replies(server);
  EXPECT_EQ(flaky.loads_after_a_fault, is_last() ? 1U : 0U);
}

TEST_F(GpuCluster, AShardLargerThanTheGpuStreamsUnasked) {
  const u64 free_bytes = claim_gpu(ranks_, scheme_, on_gpus())->device->free_bytes();
  machine.memory_bytes -= free_bytes - 64 * kKiB;
  const Blocks blocks{256 * ranks_.size(), 500};
  const MemoryDatabase large(seeded_bytes(2, blocks.total_bytes()), blocks.bytes);
  const Scheme chor = make_scheme(blocks, settings_from("scheme.name = 'chor'"));
  const Answerer server(ranks_, chor, large, on_gpus());
  EXPECT_TRUE(server.hardware(1).streams);
  expect_replies_of_the_processor(server, chor, large, 2);

  EXPECT_THAT([&] { Answerer(ranks_, chor, large, on_gpus(kGiB, kGiB)); },
              fails_with("no room for 128.0 KiB of the database"));
}

TEST_F(GpuCluster, AKernelThatFailsOnOneRankFailsTheBatchOnAll) {
  const Answerer server = answerer();
  std::vector<Query> batch = batch_for(scheme_, database_, 1);
  for (const char* kernel : {"scan", "xor_bytes"}) {
    if (kernel == std::string("xor_bytes") && ranks_.size() == 1) continue;
    if (ranks_.leads()) machine.failing_kernel = kernel;
    EXPECT_THAT([&] { server.answer(batch); }, fails_with(kernel));
    machine.failing_kernel.clear();
    expect_right_replies(server);
  }
}

class SeveralGpus : public GpuCluster {
 protected:
  void SetUp() override {
    GpuCluster::SetUp();
    if (ranks_.size() == 1) GTEST_SKIP() << "needs two ranks";
  }

  void expect_nccl(bool used) const {
    const Answerer server = answerer();
    machine.nccl_calls = 0;
    expect_right_replies(server);
    EXPECT_EQ(server.hardware(1).nccl, used);
    EXPECT_EQ(machine.nccl_calls > 0, used);
  }
};

TEST_F(SeveralGpus, CombineThroughNccl) { expect_nccl(true); }

TEST_F(SeveralGpus, GoThroughMpiIfTwoRanksShareOne) {
  machine.devices = static_cast<int>(ranks_.size()) - 1;
  expect_nccl(false);
}

TEST_F(SeveralGpus, ShareOneThroughNcclIfItTakesThemForDifferentHosts) {
  machine.devices = 1;
  setenv("NCCL_HOSTID", std::to_string(ranks_.rank()).c_str(), 1);
  expect_nccl(true);
}

// Only the leader then has a batch. Ranks that spin cannot meet those that sleep by chance.
TEST_F(SeveralGpus, StayInStepWhenQueriesDoNotArrive) {
  const auto scanner =
      gpu_scanner(ranks_, scheme_.profile, database_, *claim_gpu(ranks_, scheme_, on_gpus()), kGiB);
  Passes passes(ranks_.spinning(), *scanner);
  const std::vector<Query> misfit(ranks_.leads() ? 1 : 0, {Bytes(scheme_.profile.query_bytes - 1)});
  const std::vector<Query> batch = batch_for(scheme_, database_, 1);
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_THAT([&] { passes.answer(scheme_.profile, misfit, {}); },
                fails_with("a query has", Status::bad_input));
    EXPECT_EQ(passes.answer(scheme_.profile, batch, {}).replies.size(), ranks_.leads() ? 1U : 0U);
  }
}

TEST_F(SeveralGpus, GoThroughMpiIfOneRankHasNoNccl) {
  for (const char* library : {"none", "libm.so.6"}) {
    if (is_last()) setenv("OCTOPIR_NCCL", library, 1);
    expect_nccl(false);
  }
}

// The other ranks are then inside NCCL, waiting for that one.
TEST_F(SeveralGpus, GoThroughMpiIfOneRankCannotStartOrConnect) {
  for (const char* call :
       {"ncclCommInitRankConfig", "ncclReduce", "ncclReduceScatter", "ncclBroadcast"}) {
    for (const bool fails : {is_last(), ranks_.leads()}) {
      machine.failing_nccl_call = fails ? call : "";
      expect_nccl(false);
    }
  }
  machine.failing_nccl_call = is_last() ? "ncclSend" : "";
  expect_nccl(false);
}

TEST_F(SeveralGpus, GoThroughMpiIfNothingArrives) {
  setenv("OCTOPIR_NCCL_SECONDS", "1", 1);
  machine.nccl_links_are_silent = is_last();
  expect_nccl(false);
}

TEST_F(SeveralGpus, GoThroughMpiIfNcclAddsWrongly) {
  machine.nccl_adds_wrongly = true;
  expect_nccl(false);
}

TEST_F(SeveralGpus, RefuseATimeLimitThatIsNoNumber) {
  setenv("OCTOPIR_NCCL_SECONDS", "5m", 1);
  EXPECT_THAT([&] { answerer(); }, fails_with("OCTOPIR_NCCL_SECONDS is '5m'", Status::bad_input));
}

TEST_F(SeveralGpus, ABrokenTransferIsAnErrorThatNamesTheRemedy) {
  const Answerer server = answerer();
  std::vector<Query> batch = batch_for(scheme_, database_, 1);
  machine.nccl_links_are_down = true;
  EXPECT_THAT([&] { server.answer(batch); }, fails_with<Error>("OCTOPIR_NCCL=none"));
}

TEST_F(SeveralGpus, ATransferThatNeverEndsRunsOutOfTime) {
  const Answerer server = answerer();
  std::vector<Query> batch = batch_for(scheme_, database_, 1);
  setenv("OCTOPIR_NCCL_SECONDS", "1", 1);
  machine.nccl_links_are_silent = true;
  EXPECT_THAT([&] { server.answer(batch); }, fails_with<Error>("did not end in 1 s"));
}

}  // namespace
}  // namespace octopir::test
