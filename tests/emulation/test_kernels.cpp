// Every GPU kernel against its reference.
#include "kernels/probe/gpu.hpp"
#include "kernels/scan/gpu.hpp"
#include "schemes/device_server.hpp"
#include "tests/emulation/fixture.hpp"

namespace octopir::test {
namespace {

class GpuKernels : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (world().ranks.size() > 1) GTEST_SKIP() << "runs on one rank";
  }
  void TearDown() override { emulation::machine = {}; }

  static const kernels::Probe& probe() {
    return *std::ranges::find(kernels::probes(), GetParam(), &kernels::Probe::name);
  }
};

TEST_P(GpuKernels, MatchTheirReferencesInBothOrdersOfThreads) {
  for (const bool reversed : {false, true}) {
    emulation::machine = {.reversed = reversed};
    for (const kernels::Check& check : probe().check()) {
      EXPECT_GT(check.cases, 0) << check.kernel;
      EXPECT_EQ(check.failure, "") << check.kernel << ", reversed " << reversed;
    }
    EXPECT_GT(emulation::machine.launches, 0);
  }
}

TEST_P(GpuKernels, HaveABenchmarkThatRuns) {
  if (!full_run()) GTEST_SKIP() << "slow: tests/run.sh --full runs it";
  const auto measurements = probe().measure({.bytes = 256 * kKiB, .repeats = 1});
  EXPECT_FALSE(measurements.empty());
  for (const kernels::Measurement& m : measurements) {
    EXPECT_TRUE(std::isnormal(m.rate) && std::isnormal(m.bound)) << m.kernel << ", " << m.shape;
  }
}

TEST(GpuScan, TakesLongFactorsSlabBySlab) {
  if (world().ranks.size() > 1) GTEST_SKIP() << "runs on one rank";
  Device& device = Device::open(0);
  device.require(kernels::cuda::check_scan);
  constexpr u64 kFirst = 69;
  for (const auto& [field, batch] :
       {std::pair{kernels::Field::gf2, 128}, {kernels::Field::gf256, 16}}) {
    const u64 rows = kernels::cuda::Feeder(device).slab_bytes() / 16 + 70;
    const Bytes bytes = seeded_bytes(1, 16 * rows);
    const Bytes queries = seeded_bytes(2, kFirst + rows + batch);
    std::vector<const u8*> factors(batch);
    for (int q = 0; q < batch; ++q) factors[q] = &queries[q];
    const DeviceBuffer<u8> there(device, bytes, "a test");
    kernels::cuda::Scan scan(device, field, batch, 16);
    scan.add({there.data(), rows, factors, kFirst});
    EXPECT_TRUE(to_host(scan.finish(), batch) ==
                kernels::scan_ref(field, 16, {bytes.data(), rows, factors, kFirst}));
  }
}

auto gpu_families() {
  std::vector<std::string> names;
  for (const kernels::Probe& probe : kernels::probes()) {
    if (needs_gpu(probe)) names.emplace_back(probe.name);
  }
  return testing::ValuesIn(names);
}

INSTANTIATE_TEST_SUITE_P(, GpuKernels, gpu_families(), identifier);

}  // namespace
}  // namespace octopir::test
