#include "kernels/spectra/probe.hpp"

#include "kernels/byte_product/probe.hpp"
#include "kernels/probe/resident.hpp"
#include "kernels/read/read.hpp"

namespace octopir::kernels {
namespace {

using std::uint32_t;
using std::uint64_t;

enum class Fill {
  random,
  largest,  ///< every word is 2^32 - 1, and every sum starts just below the prime
  edges,    ///< words next to 0, the prime and 2^32, whose sums test the last subtraction
};

struct Case {
  uint64_t rows, columns, vectors;
  Fill fill = Fill::random;
};

// Round the edges of a call (8 rows), a panel (4 columns), and a GPU's block (8 columns, 4
// vectors).
constexpr Case kCases[] = {{0, 1, 1}, {1, 1, 1, Fill::edges}, {7, 5, 2},
                           {8, 4, 3}, {9, 9, 5, Fill::edges}, {33, 1, 4, Fill::largest}};

std::vector<uint32_t> filled(uint64_t count, Fill fill, uint64_t seed) {
  constexpr uint32_t kEdges[] = {0,   1,  2, kSpectrumPrime - 1, kSpectrumPrime, kSpectrumPrime + 1,
                                 ~1U, ~0U};
  std::vector<uint32_t> words = seeded_words(count, seed);
  for (uint32_t& word : words) {
    if (fill != Fill::random) word = fill == Fill::largest ? ~0U : kEdges[word % 8];
  }
  return words;
}

/// The matrix is at an odd address. Its rows have gaps, as the sums do, which must stay as they
/// are.
bool agrees(const SpectrumProduct& product, const Case& c) {
  const uint64_t stride = c.columns * kSpectrumWords + 4;
  const std::vector<uint32_t> words = filled(c.rows * stride, c.fill, 1);
  std::vector<std::uint8_t> bytes(1 + 4 * words.size());
  std::copy_n(reinterpret_cast<const std::uint8_t*>(words.data()), 4 * words.size(),
              bytes.data() + 1);
  const SpectrumMatrix matrix{bytes.data() + 1, c.rows, c.columns, 4 * stride};

  const std::vector<uint32_t> factors = filled(c.vectors * c.rows * kSpectrumWords, c.fill, 2);
  std::vector<uint32_t> sums = filled(c.vectors * stride, c.fill, 3);
  for (uint32_t& sum : sums) sum = std::min(sum, kSpectrumPrime - 1);
  std::vector<uint32_t> expected = sums;
  std::vector<SpectrumVector> vectors;
  for (uint64_t v = 0; v < c.vectors; ++v) {
    vectors.push_back({factors.data() + v * c.rows * kSpectrumWords, &sums[v * stride]});
    spectrum_product_ref(matrix, {vectors.back().factors, &expected[v * stride]});
  }
  product(matrix, vectors);
  return sums == expected;
}

std::vector<Check> check_all() {
  std::vector<Check> checks;
  for (const SpectrumVariant& variant : spectrum_variants()) {
    const auto product = [&](const SpectrumMatrix& matrix, std::span<const SpectrumVector> all) {
      spectrum_product(matrix, all, variant);
    };
    checks.push_back(usable(variant.needs) ? check_spectrum_product(variant.name, product)
                                           : Check{kSpectrumProduct, std::string(variant.name)});
  }
  return checks;
}

std::vector<Measurement> measure_all(const BenchSize& size) {
  constexpr uint64_t kRows = 64;
  const uint64_t columns = std::max<uint64_t>(size.bytes / kRows / kSpectrumBytes, 1);
  const uint64_t bytes = kRows * columns * kSpectrumBytes;
  const ResidentBytes spectra(bytes);
  const std::vector<uint32_t> factors = seeded_words(kRows * kSpectrumWords, 2);
  std::vector<uint32_t> sums(columns * kSpectrumWords);
  const SpectrumVector vector{factors.data(), sums.data()};
  const PairedSeconds seconds = time_in_turn(
      size.repeats,
      [&] {
        spectrum_product({spectra.data(), kRows, columns}, {&vector, 1});
      },
      [&] { stream_read(spectra.data(), bytes); });
  return {{kSpectrumProduct, std::string(spectrum_variant().name), "64 rows, batch 1", "B/s",
           static_cast<double>(bytes) / seconds.kernel,
           static_cast<double>(bytes) / seconds.baseline, "read bandwidth"}};
}

}  // namespace

Check check_spectrum_product(std::string_view variant, const SpectrumProduct& product) {
  Check check{kSpectrumProduct, std::string(variant)};
  for (const Case& c : kCases) {
    ++check.cases;
    if (!check.failure.empty() || agrees(product, c)) continue;
    check.failure = "seeds 1 to 3, " + std::to_string(c.rows) + " rows of " +
                    std::to_string(c.columns) + " spectra, " + std::to_string(c.vectors) +
                    " vectors";
  }
  return check;
}

Probe spectra_probe() { return {"spectra", check_all, measure_all}; }

}  // namespace octopir::kernels
