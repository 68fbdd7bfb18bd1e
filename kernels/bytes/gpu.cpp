#include "kernels/bytes/gpu.hpp"

#include <functional>

#include "kernels/probe/resident.hpp"
#include "kernels/read/read.hpp"

namespace octopir::kernels::cuda {

using std::uint64_t;
using std::uint8_t;

namespace {

/// From [a][b][c] to [c][a][b], with a byte after each run that must stay as it is.
bool copies_runs(Device& device, uint64_t size) {
  constexpr uint64_t kA = 2, kB = 2, kC = 3;
  const std::vector<uint8_t> bytes = seeded_bytes(kA * kB * kC * size, 1);
  std::vector<uint8_t> expected = seeded_bytes(kA * kB * kC * (size + 1), 2);
  const DeviceBuffer<uint8_t> from(device, bytes, "a self-check");
  const DeviceBuffer<uint8_t> to(device, expected, "a self-check");
  copy_runs(device, {from.data(),
                     to.data(),
                     size,
                     {{kA, kB * kC * size, kB * (size + 1)},
                      {kB, kC * size, size + 1},
                      {kC, size, kA * kB * (size + 1)}}});
  for (uint64_t i = 0; i < kA * kB * kC; ++i) {
    std::copy_n(&bytes[i * size], size, &expected[(i % kC * kA * kB + i / kC) * (size + 1)]);
  }
  return to.download() == expected;
}

}  // namespace

DeviceBuffer<uint64_t> stream_read(Device& device, const uint8_t* bytes, uint64_t size) {
  DeviceBuffer<uint64_t> sum(device, 1, "a checksum");
  sum.zero();
  fold_bytes(device, bytes, size, 16 * device.properties().multiprocessors, sum.data());
  return sum;
}

std::vector<Check> check_bytes(Device& device) {
  Check read{"read", "cuda"};
  Check add{"XOR", "cuda"};
  Check copy{"copy of runs", "cuda"};
  const auto expect = [](Check& check, bool same, uint64_t size) {
    ++check.cases;
    if (!same && check.failure.empty())
      check.failure = "seed 1, " + std::to_string(size) + " bytes";
  };
  for (const uint64_t size : {1, 16, 4096, 4111, 140'001}) {
    const std::vector<uint8_t> term = seeded_bytes(size, 1);
    const DeviceBuffer<uint8_t> from(device, term, "a self-check");
    const uint64_t folded = stream_read(device, from.data(), size).download().front();
    expect(read, folded == stream_read_ref(term.data(), size), size);

    std::vector<uint8_t> sum = seeded_bytes(size, 2);
    const DeviceBuffer<uint8_t> into(device, sum, "a self-check");
    xor_bytes(device, from.data(), into.data(), size);
    std::ranges::transform(sum, term, sum.begin(), std::bit_xor{});
    expect(add, into.download() == sum, size);
  }
  for (const uint64_t size : {1, 4111}) expect(copy, copies_runs(device, size), size);
  return {read, add, copy};
}

}  // namespace octopir::kernels::cuda
