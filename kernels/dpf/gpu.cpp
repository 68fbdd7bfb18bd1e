#include "kernels/dpf/gpu.hpp"

#include <cstring>

#include "kernels/dpf/reference.hpp"
#include "kernels/probe/resident.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint64_t;
using std::uint8_t;

struct Run {
  uint64_t depth, first, count, keys;
};

// Round the edges of a thread's subtree (8 leaves) and of a block's (2048).
constexpr Run kRuns[] = {{0, 0, 1, 1},  {2, 1, 2, 2},        {3, 0, 8, 1},
                         {6, 7, 18, 3}, {12, 1031, 2043, 1}, {40, (uint64_t{1} << 39) - 3, 7, 2}};

/// Any bytes are a packed key, once its control bytes are bits.
DpfKey make_valid(std::vector<uint8_t>& packed, uint64_t depth) {
  const auto node_at = [&](uint64_t offset) {
    DpfNode node{};
    std::memcpy(&node, &packed[offset], sizeof node);
    return node;
  };
  DpfKey key{node_at(0)};
  for (uint64_t level = 0; level <= depth; ++level) {
    const DpfNode left = node_at(16 + 17 * level);
    key.corrections.push_back(left);
    if (level < depth) key.corrections.push_back(left.with_control(packed[32 + 17 * level] &= 1));
  }
  return key;
}

bool matches_reference(Device& device, const Run& run) {
  std::vector<std::vector<uint8_t>> packed(run.keys);
  std::vector<uint64_t> expected;
  for (uint64_t k = 0; k < run.keys; ++k) {
    packed[k] = seeded_bytes(packed_key_bytes(run.depth), k + 1);
    const DpfKey key = make_valid(packed[k], run.depth);
    for (uint64_t i = 0; i < run.count; ++i) {
      const DpfNode leaf = dpf_leaf_ref(key, run.first + i);
      expected.insert(expected.end(), {leaf.low, leaf.high});
    }
  }
  const std::vector<std::span<const uint8_t>> keys(packed.begin(), packed.end());
  return DpfKeys(device, keys).expand(run.first, run.count).download() == expected;
}

}  // namespace

DpfKeys::DpfKeys(Device& device, Sources packed)
    : device_(device),
      count_(packed.size()),
      depth_((packed.front().size() - packed_key_bytes(0)) / 17),
      bytes_(device, count_ * packed.front().size(), "the batch's queries") {
  if (depth_ > kMostDpfDepth) throw std::logic_error("these are no keys of a point function");
  device.staging().upload(bytes_.data(), packed, packed.front().size());
}

DeviceBuffer<uint64_t> DpfKeys::expand(uint64_t first, uint64_t count) const {
  DpfCipher cipher{};
  std::ranges::copy(dpf_round_table(), cipher.table);
  std::memcpy(cipher.round_keys, dpf_round_keys(), sizeof cipher.round_keys);
  DeviceBuffer<uint64_t> leaves(device_, 2 * count_ * count, "the queries' bits");
  expand_leaves(device_, cipher, {bytes_.data(), count_, depth_, first, count, leaves.data()});
  return leaves;
}

std::vector<Check> check_dpf(Device& device) {
  Check check{"DPF expansion", "cuda"};
  for (const Run& run : kRuns) {
    ++check.cases;
    if (!check.failure.empty() || matches_reference(device, run)) continue;
    check.failure = "seeds from 1, depth " + std::to_string(run.depth) + ", " +
                    std::to_string(run.count) + " leaves from " + std::to_string(run.first);
  }
  return {check};
}

}  // namespace octopir::kernels::cuda
