// The kernels' self-check and benchmark, shared by `octopir bench`, `octopir-kernels` and the
// tests.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace octopir::kernels {

/// One variant of a kernel compared with its reference, over a list of cases.
struct Check {
  std::string kernel;
  std::string variant;
  std::uint64_t cases = 0;  ///< 0: skipped, as the processor or the cap rules the variant out
  std::string failure;      ///< the seed and shape of the first mismatch; empty if there was none
};

/// One variant's speed beside its bound, both measured in turn on the same threads.
struct Measurement {
  std::string kernel;
  std::string variant;
  std::string shape;  ///< "32 KiB rows", "2048-bit modulus"
  std::string unit;   ///< of `rate` and `bound`: "B/s", "products/s"
  double rate = 0;
  double bound = 0;
  std::string bound_is;  ///< "half a read"
};

struct BenchSize {
  std::uint64_t bytes = std::uint64_t{1} << 30;  ///< what a memory-bound kernel reads in a pass
  int repeats = 5;

  /// For work of a millisecond or so, where a quiet moment is worth waiting for.
  int brief_repeats() const { return 10 * repeats; }
};

/// A family of kernels. `check` covers every usable variant; `measure` times the ones in use, on
/// all OpenMP threads.
struct Probe {
  std::string_view name;
  std::vector<Check> (*check)();
  std::vector<Measurement> (*measure)(const BenchSize&);
};

std::span<const Probe> probes();

/// The measurements as aligned text, with each rate's share of its bound.
std::string table_of(std::span<const Measurement> measurements);

template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct PairedSeconds {
  double kernel = 0;
  double baseline = 0;
};

/// The best time of each. They alternate, so that a machine whose speed drifts treats all alike.
template <class... Work>
std::array<double, sizeof...(Work)> best_seconds(int repeats, Work&&... work) {
  std::array best{seconds_of(work)...};
  for (int i = 1; i < repeats; ++i) {
    std::ranges::transform(best, std::array{seconds_of(work)...}, best.begin(),
                           [](double a, double b) { return std::min(a, b); });
  }
  return best;
}

template <class Kernel, class Baseline>
PairedSeconds time_in_turn(int repeats, Kernel&& kernel, Baseline&& baseline) {
  const auto [of_kernel, of_baseline] = best_seconds(repeats, kernel, baseline);
  return {of_kernel, of_baseline};
}

}  // namespace octopir::kernels
