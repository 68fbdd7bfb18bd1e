// The data and the work stay on the GPU: what crosses the bus, and what the memory is used for.
#include "engine/gpu/budget.hpp"
#include "schemes/registry.hpp"
#include "tests/emulation/fixture.hpp"

namespace octopir::test {
namespace {

using emulation::machine;

constexpr u64 kBatch = 3;

class Residence : public Emulated, public testing::WithParamInterface<std::string> {
 protected:
  /// The lattice schemes take the small ring, and inspire's rows fill two of them.
  static Scheme scheme_for(Blocks blocks) {
    const char* lattice = ", dimension = 256, row_bytes = 512, insecure = true";
    return make_scheme(blocks, settings_from(fmt::format("scheme = {{name = '{}'{}}}", GetParam(),
                                                         GetParam() == "dpf" ? "" : lattice)));
  }

  static constexpr Blocks kBlocks{2000, 32};
  const Ranks& ranks_ = world().ranks;
  const MemoryDatabase database_{seeded_bytes(1, kBlocks.total_bytes()), kBlocks.bytes};
  const Scheme scheme_ = scheme_for(kBlocks);
};

TEST_P(Residence, OnlyQueriesAndRepliesCrossTheBus) {
  const Profile& profile = scheme_.profile;
  const Answerer answerer(ranks_, scheme_, database_, on_gpus());
  const Bytes hint = answerer.compute_hint();
  for (const u64 batch : {u64{1}, kBatch}) {
    machine.uploaded_bytes = machine.downloaded_bytes = machine.nccl_scatters = 0;
    expect_replies_of_the_processor(answerer, scheme_, database_, batch, hint);
    EXPECT_GT(machine.uploaded_bytes, 0);
    EXPECT_LE(machine.uploaded_bytes, batch * profile.query_bytes);
    u64 downloaded = 0;
    for (const u64 bytes : ranks_.collect(machine.downloaded_bytes)) downloaded += bytes;
    EXPECT_EQ(downloaded, batch * profile.reply_bytes);
    EXPECT_EQ(machine.nccl_scatters, GetParam() == "inspire" && ranks_.size() == 2 ? 1 : 0);
  }
}

TEST_P(Residence, ABatchAndTheSetUpFitInWhatIsReservedForThem) {
  const auto server = make_device_server(scheme_.profile);
  Gpu gpu = *claim_gpu(ranks_, scheme_, on_gpus());
  gpu.batch = kBatch;
  const u64 rows = rows_of(scheme_.profile.stages.front(), ranks_.rank(), ranks_.size()).size();
  const u64 stated =
      std::max(*server->working_bytes(0, rows), *server->working_bytes(kBatch, rows));
  const u64 exchanged =
      ranks_.size() > 1 ? 3 * kBatch * answer_stages(scheme_.profile)[1].input_bytes() : 0;
  const DeviceBudget budget =
      device_budget(scheme_.profile, *server, gpu, ranks_.rank(), ranks_.size());
  ASSERT_GE(budget.working_bytes, stated + exchanged);

  const u64 shard = rows * server->pitch(scheme_.profile.stages.front().row_bytes);
  machine.memory_bytes -=
      gpu.device->free_bytes() - (shard + budget.prepared_bytes + stated + exchanged);
  const Answerer answerer(ranks_, scheme_, database_, kGiB, gpu);
  EXPECT_FALSE(answerer.hardware(1).streams);
  expect_replies_of_the_processor(answerer, scheme_, database_, kBatch, answerer.compute_hint());
}

TEST_P(Residence, ACardOf80GigabytesHolds64Gibibytes) {
  const Blocks blocks{64 * kGiB / 256, 256};
  const Profile profile =
      make_scheme(blocks, settings_from(fmt::format("scheme.name = '{}'", GetParam()))).profile;
  const DeviceBudget budget = device_budget(profile, *make_device_server(profile),
                                            {.memory_bytes = 78 * kGiB, .batch = 256}, 0, 1);
  EXPECT_GE(budget.shard_bytes, profile.stages.front().input_bytes());
  EXPECT_EQ(budget.prepared_bytes > 0, GetParam() == "inspire");
}

INSTANTIATE_TEST_SUITE_P(, Residence, testing::Values("dpf", "simplepir", "inspire"));

class InPieces : public Emulated {
 protected:
  static void expect_right_replies(Blocks blocks, const std::string& options, u64 batch,
                                   const Resources& resources = on_gpus()) {
    const MemoryDatabase database(seeded_bytes(2, blocks.total_bytes()), blocks.bytes);
    const Scheme scheme =
        make_scheme(blocks, settings_from(fmt::format("scheme = {{{}}}", options)));
    const Answerer answerer(world().ranks, scheme, database, resources);
    expect_replies_of_the_processor(answerer, scheme, database, batch, answerer.compute_hint());
  }
};

// The emulated device takes 128 KiB at a time.
TEST_F(InPieces, LongQueriesGoUpSlabBySlab) {
  if (world().ranks.size() > 1) GTEST_SKIP() << "runs on one rank";
  expect_right_replies({18'001, 4},
                       "name = 'simplepir', dimension = 256, row_bytes = 4, insecure = true", 4);
}

// On one rank there are more rings than visit at once, and on two or five they do not divide
// evenly.
TEST_F(InPieces, ManyRingsOfBlocksThatSpanRows) {
  const u64 rings = world().ranks.size() == 1 ? 9 : world().ranks.size() + 1;
  const u64 row_bytes = 256 * rings - 3;
  expect_right_replies(
      {3, row_bytes + 10},
      fmt::format("name = 'inspire', dimension = 256, row_bytes = {}, insecure = true", row_bytes),
      2, on_gpus(kGiB, 64 * kKiB));
  EXPECT_EQ(machine.nccl_scatters, world().ranks.size() > 1 ? 2 : 0);  // with the self-check's
}

}  // namespace
}  // namespace octopir::test
