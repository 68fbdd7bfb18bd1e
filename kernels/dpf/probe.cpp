#include "kernels/dpf/probe.hpp"

#include <omp.h>

#include <random>

#include "kernels/dpf/dpf.hpp"
#include "kernels/dpf/reference.hpp"
#include "kernels/peak/peak.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;

/// Any bits are a key, if not one of a pair.
DpfKey seeded_key(uint64_t depth) {
  std::mt19937_64 generator(depth);
  DpfKey key{{generator(), generator()}, std::vector<DpfNode>(2 * depth + 1)};
  for (DpfNode& correction : key.corrections) correction = {generator(), generator()};
  return key;
}

struct Run {
  uint64_t depth, first, count;
};

constexpr Run kRuns[] = {
    {0, 0, 0},   {0, 0, 1},     {1, 1, 1},     {3, 0, 8},        {6, 1, 31},
    {6, 31, 33}, {10, 0, 1024}, {11, 1, 1023}, {12, 1023, 1025}, {40, (uint64_t{1} << 39) - 3, 7}};

bool matches_reference(const DpfVariant& variant, const Run& run) {
  const DpfKey key = seeded_key(run.depth);
  constexpr DpfNode kSentinel{0xA5, 0x5A};
  std::vector<DpfNode> expected(run.count + 2, kSentinel);
  std::vector<DpfNode> leaves = expected;
  for (uint64_t i = 0; i < run.count; ++i) expected[1 + i] = dpf_leaf_ref(key, run.first + i);
  dpf_expand(variant, key, run.first, std::span(leaves).subspan(1, run.count));
  return leaves == expected;
}

std::vector<Check> check_dpf() {
  std::vector<Check> checks;
  for (const DpfVariant& variant : dpf_variants()) {
    Check& check = checks.emplace_back(Check{"DPF expansion", std::string(variant.name)});
    if (!usable(variant.needs)) continue;
    for (const Run& run : kRuns) {
      ++check.cases;
      if (!matches_reference(variant, run)) {
        check.failure = "depth and seed " + std::to_string(run.depth) + ", " +
                        std::to_string(run.count) + " leaves from " + std::to_string(run.first);
        break;
      }
    }
  }
  return checks;
}

/// A leaf takes three blocks of AES: its own, and two in the tree above it.
std::vector<Measurement> measure_dpf(const BenchSize& size) {
  constexpr uint64_t kDepth = 16;
  constexpr uint64_t kLeaves = uint64_t{1} << kDepth;
  constexpr uint64_t kLeafRounds = 30;
  const Peak* const peak = peak_of(Instruction::aes_round);
  const DpfVariant& variant = best_of(dpf_variants());
  const DpfKey key = seeded_key(kDepth);
  std::vector<std::vector<DpfNode>> nodes(omp_get_max_threads(), std::vector<DpfNode>(kLeaves));
  const auto expand = [&] {
#pragma omp parallel
    dpf_expand(variant, key, 0, nodes[omp_get_thread_num()]);
  };
  // Without AES instructions, a round is a look-up in a table for each byte.
  const Peak& limit = peak != nullptr ? *peak : *peak_of(Instruction::load);
  const uint64_t round_bytes = sizeof(DpfNode) * (peak != nullptr ? 1 : limit.vector_bytes);
  const auto hash = [&] {
    limit.run(static_cast<double>(nodes.size() * kLeaves * kLeafRounds * round_bytes));
  };
  const int repeats = peak != nullptr ? size.brief_repeats() : size.repeats;
  const PairedSeconds seconds = time_in_turn(repeats, expand, hash);
  const auto rows = static_cast<double>(nodes.size() * kLeaves * kDpfLeafBits);
  return {{"DPF expansion", std::string(variant.name), "2^23 rows a thread", "rows/s",
           rows / seconds.kernel, rows / seconds.baseline,
           "its " + std::string(limit.name) + " alone"}};
}

}  // namespace

Probe dpf_probe() { return {"dpf", check_dpf, measure_dpf}; }

}  // namespace octopir::kernels
