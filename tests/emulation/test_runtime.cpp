// What a Device refuses, and the faults in a kernel that the emulation must be able to show.
#include "kernels/runtime/cuda/feeder.hpp"
#include "kernels/runtime/cuda/kernel.cuh"
#include "tests/emulation/fixture.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace octopir::test {
namespace {

using emulation::machine;
using kernels::Check;
using namespace kernels::cuda;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr u32 kThreads = 64;

/// Each thread reads what a thread of the other warp wrote.
template <bool kWaits>
__global__ void mirror(u32* out) {
  u32* shared = dynamic_shared<u32>();
  shared[threadIdx.x] = threadIdx.x;
  if (kWaits) __syncthreads();
  out[threadIdx.x] = shared[kThreads - 1 - threadIdx.x];
}

__global__ void diverge(u32* /*out*/) {
  if (threadIdx.x > 0) __syncthreads();
}

__global__ void idle(u32* /*out*/) {}

template <void (*kKernel)(u32*)>
std::vector<Check> check_mirror(Device& device) {
  const DeviceBuffer<u32> out(device, kThreads, "a test");
  launch(device, "mirror", kKernel, {1, kThreads, kThreads * sizeof(u32)}, out.data());
  const std::vector<u32> found = out.download();
  for (u32 i = 0; i < kThreads; ++i) {
    if (found[i] != kThreads - 1 - i) return {{"mirror", "test", 1, "word " + std::to_string(i)}};
  }
  return {{"mirror", "test", 1}};
}

class Runtime : public Emulated {
 protected:
  Device& device_ = Device::open(0);
};

TEST_F(Runtime, ASelfCheckRunsOnce) {
  device_.require(check_mirror<mirror<true>>);
  device_.require(check_mirror<mirror<true>>);
  EXPECT_EQ(machine.launches, 1);
}

TEST_F(Runtime, AMissingBarrierFailsTheSelfCheckAndTheKernelStaysBarred) {
  EXPECT_THAT([&] { device_.require(check_mirror<mirror<false>>); },
              ThrowsMessage<Failure>(HasSubstr("kernel mirror (test) differs from its reference")));
  EXPECT_THROW(check_mirror<mirror<false>>(device_), std::logic_error);
}

TEST_F(Runtime, ABarrierThatAThreadSkipsIsAFailureAndNotAHang) {
  EXPECT_THAT([&] { device_.require(check_mirror<diverge>); },
              ThrowsMessage<Failure>(HasSubstr("waits for ever")));
}

TEST_F(Runtime, AKernelThatNoSelfCheckHasRunIsRefused) {
  EXPECT_THAT([&] { launch(device_, "idle", idle, {}, nullptr); },
              ThrowsMessage<std::logic_error>(HasSubstr("no self-check has run kernel idle")));
  EXPECT_EQ(machine.launches, 0);
}

#if __has_builtin(__builtin_clear_padding)
TEST_F(Runtime, AKernelCannotBeGivenHostMemory) {
  std::vector<u32> words(kThreads);
  EXPECT_THAT([&] { launch(device_, "idle", idle, {}, words.data()); },
              ThrowsMessage<Failure>(HasSubstr("kernel idle was given a host pointer")));
}
#endif

#ifdef __SANITIZE_ADDRESS__
TEST_F(Runtime, TheHostCannotTouchDeviceMemory) {
  DeviceBuffer<u8> bytes(device_, 100, "a test");
  EXPECT_TRUE(__asan_address_is_poisoned(bytes.data()));
  bytes.zero();
  EXPECT_EQ(bytes.download(), Bytes(100));
  EXPECT_TRUE(__asan_address_is_poisoned(bytes.data() + 99));
}
#endif

TEST_F(Runtime, AGridPastTheDevicesLimitsIsRefused) {
  for (const Grid& grid : {Grid{.blocks = u64{1} << 31}, Grid{.threads = 1056},
                           Grid{.shared_bytes = 65 << 10}, Grid{.blocks_y = 1 << 16}}) {
    EXPECT_THAT([&] { launch(device_, "idle", idle, grid, nullptr); },
                ThrowsMessage<Failure>(HasSubstr("cannot run as")));
  }
}

TEST_F(Runtime, RunningOutOfMemoryNamesTheSizes) {
  machine.memory_bytes -= device_.free_bytes() - 5 * kMiB;
  const DeviceBuffer<u8> held(device_, 3 * kMiB, "a test");
  EXPECT_THAT([&] { DeviceBuffer<u32>(device_, kMiB, "tables"); },
              ThrowsMessage<Failure>(AllOf(HasSubstr("no room for 4.0 MiB of tables"),
                                           HasSubstr("2.0 MiB of 1.0 GiB are free"),
                                           HasSubstr("this rank holds 3.0 MiB"))));
}

TEST_F(Runtime, MemoryKeptForReuseIsGivenUpWhenNeeded) {
  device_.keep_at_most(8 * kMiB);
  machine.memory_bytes -= device_.free_bytes() - 5 * kMiB;
  const u8* first = DeviceBuffer<u8>(device_, 3 * kMiB, "a test").data();
  EXPECT_EQ(DeviceBuffer<u8>(device_, 3 * kMiB, "a test").data(), first);
  EXPECT_EQ(DeviceBuffer<u8>(device_, 4 * kMiB, "a test").size(), 4 * kMiB);
}

TEST_F(Runtime, ACopyOfOrdinaryMemoryIsRefused) {
  const DeviceBuffer<u8> bytes(device_, 100, "a test");
  EXPECT_THAT([&] { device_.work().upload(bytes.data(), Bytes(100).data(), 100); },
              ThrowsMessage<Failure>(HasSubstr("not pinned")));
}

TEST_F(Runtime, StagingCarriesMoreThanItsBuffersHoldInRunsThatStraddleThem) {
  constexpr u64 kRun = 3 * kMiB + 5;
  const std::array runs{seeded_bytes(1, kRun), seeded_bytes(2, kRun), seeded_bytes(3, kRun)};
  const DeviceBuffer<u8> bytes(device_, 3 * (kRun + 7), "a test");
  device_.staging().upload(bytes.data(), std::vector<ByteView>(runs.begin(), runs.end()), kRun + 7);
  std::vector back(3, Bytes(kRun + 7));
  device_.staging().download(std::vector<ByteSpan>(back.begin(), back.end()), bytes.data());
  for (u64 i = 0; i < 3; ++i)
    EXPECT_TRUE(std::ranges::equal(ByteView(back[i]).first(kRun), runs[i]));
}

TEST_F(Runtime, AFeederKeepsEachSlabUntilItsWorkIsDone) {
  constexpr u64 kSlab = 5 * kMiB;
  const Bytes all = seeded_bytes(4, 4 * kSlab);
  const DeviceBuffer<u8> gathered(device_, all.size(), "a test");
  Feeder feeder(device_);
  for (u64 first = 0; first < all.size(); first += kSlab) {
    const ByteView slab = ByteView(all).subspan(first, kSlab);
    device_.work().copy(gathered.data() + first, feeder.send({&slab, 1}, kSlab), kSlab);
  }
  EXPECT_TRUE(gathered.download() == all);
}

}  // namespace
}  // namespace octopir::test
