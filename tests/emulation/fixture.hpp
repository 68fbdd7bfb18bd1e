// What the tests of whole servers on emulated GPUs share.
#pragma once

#include "kernels/runtime/cuda/device.hpp"
#include "tests/emulation/machine.hpp"
#include "tests/mpi/harness.hpp"
#include "tests/support/local.hpp"

namespace octopir::test {

/// Each test starts on a node with a GPU for each rank, and with the stand-in for NCCL.
class Emulated : public testing::Test {
 protected:
  void SetUp() override {
    emulation::machine = {};
    const fs::path program = fs::read_symlink("/proc/self/exe");
    setenv("OCTOPIR_NCCL", (program.parent_path() / "libemulated_nccl.so").c_str(), 1);
  }
  void TearDown() override {
    emulation::machine = {};
    unsetenv("OCTOPIR_NCCL_SECONDS");
    unsetenv("NCCL_HOSTID");
  }

  static Resources on_gpus(u64 host_bytes = kGiB, std::optional<u64> gpu_bytes = std::nullopt) {
    return {
        .memory_bytes = host_bytes, .device = DeviceChoice::cuda, .gpu_memory_bytes = gpu_bytes};
  }

  /// The last server's queries for `count` different blocks, on the leader. Elsewhere, room for
  /// them.
  static std::vector<Query> batch_for(const Scheme& scheme, const Database& database, u64 count,
                                      const Bytes& hint = {}) {
    std::vector<Query> batch(count, {Bytes(scheme.profile.key_bytes + scheme.profile.query_bytes)});
    world().ranks.on_leader([&] {
      for (u64 q = 0; q < count; ++q) {
        const u64 block = database.shape().blocks - 1 - q % database.shape().blocks;
        batch[q] = scheme.client->query({&block, 1}, {hint}).queries.back();
      }
    });
    return batch;
  }

  static void expect_replies_of_the_processor(const Answerer& answerer, const Scheme& scheme,
                                              const MemoryDatabase& database, u64 count,
                                              const Bytes& hint = {}) {
    std::vector<Query> batch = batch_for(scheme, database, count, hint);
    const Answer answer = answerer.answer(batch);
    world().ranks.on_leader([&] {
      const std::vector<Reply> expected = answer_locally(scheme, batch, database.payload());
      ASSERT_EQ(answer.replies.size(), count);
      for (u64 q = 0; q < count; ++q) {
        EXPECT_TRUE(answer.replies[q].bytes == expected[q].bytes) << "reply " << q;
      }
    });
  }
};

/// A scheme's or a family's name, as that of a test.
inline std::string identifier(const testing::TestParamInfo<std::string>& named) {
  std::string name = named.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace octopir::test
