#include "kernels/subsets/probe.hpp"

#include "kernels/montgomery/probe_ring.hpp"
#include "kernels/subsets/subsets.hpp"

namespace octopir::kernels {
namespace {

struct Case {
  std::size_t columns;
  std::size_t bytes;
  std::size_t width;
};

/// Round the ends of a table, a pass and a band.
constexpr Case kCases[] = {{0, 3, 2}, {3, 0, 2},  {1, 1, 1},   {2, 7, 5},
                           {9, 8, 1}, {25, 9, 3}, {10, 17, 10}};

std::vector<std::uint8_t> random_bits(const Case& size) {
  std::vector<std::uint8_t> bytes(size.columns * size.bytes);
  std::mt19937 random(size.columns);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
  return bytes;
}

/// The element after the products must stay as it was.
bool matches(SampleRing& sample, const Case& size) {
  const std::vector<Limb> bases = sample.elements(size.columns);
  const std::vector<std::uint8_t> bits = random_bits(size);
  const BitColumns columns{bits.data(), size.columns, size.bytes};
  std::vector<Limb> expected = sample.elements(8 * size.bytes + 1);
  std::vector<Limb> actual = expected;
  subsets_reference(sample.ring(), bases.data(), columns, expected.data());
  multiply_subsets(sample.ring(), bases.data(), columns, size.width, actual.data());
  return sample.canonical(actual) == sample.canonical(expected);
}

std::vector<Check> check() {
  std::vector<Check> checks;
  for (const MontgomeryKernel& kernel : montgomery_kernels()) {
    Check& result = checks.emplace_back(Check{"subsets", std::string(kernel.name)});
    if (!usable(kernel.needs)) continue;
    SampleRing sample(kernel, 100, 1);
    for (const Case& size : kCases) {
      ++result.cases;
      if (!matches(sample, size) && result.failure.empty())
        result.failure = "case " + std::to_string(result.cases);
    }
  }
  return checks;
}

/// It takes a product for each entry of a table, and one for each look-up.
std::vector<Measurement> measure(const BenchSize& bench) {
  const MontgomeryKernel& kernel = best_of(montgomery_kernels());
  SampleRing sample(kernel, 1536, 1);
  const Ring& ring = sample.ring();
  const std::size_t bytes = 2048;
  const std::size_t width = subsets_width(bytes, ring.words * sizeof(Limb));
  const Case size{8 * width, bytes, width};
  const std::vector<Limb> bases = sample.elements(size.columns);
  const std::vector<std::uint8_t> bits = random_bits(size);
  std::vector<Limb> products = sample.elements(8 * bytes);
  const auto run = [&] {
    multiply_subsets(ring, bases.data(), {bits.data(), size.columns, bytes}, width,
                     products.data());
  };
  const std::size_t entries = (std::size_t{1} << width) - width - 1;
  const std::size_t needed = size.columns / width * (entries + 8 * bytes);
  const PairedSeconds seconds = time_in_turn(
      bench.repeats, run, [&] { sample.limb_products_of(static_cast<double>(needed), 0); });
  const auto total = static_cast<double>(bits.size());
  return {{"subsets", std::string(kernel.name), "1536-bit N, 2 KiB columns", "B/s",
           total / seconds.kernel, total / seconds.baseline,
           "its limb products alone, with tables of " + std::to_string(width) + " bits"}};
}

}  // namespace

Probe subsets_probe() { return {"subsets", check, measure}; }

}  // namespace octopir::kernels
