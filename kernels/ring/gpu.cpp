#include "kernels/ring/gpu.hpp"

#include <bit>

#include "kernels/byte_product/probe.hpp"
#include "kernels/probe/resident.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr uint32_t kPrime = 4294955009;

struct Shape {
  uint64_t d, lead, rows, columns;
};

constexpr Shape kShapes[] = {{256, 0, 1, 1}, {256, 255, 258, 5}, {2048, 7, 2041, 3}};

std::vector<uint32_t> seeded_residues(uint64_t count, uint64_t seed) {
  std::vector<uint32_t> words = seeded_words(count, seed);
  for (uint32_t& word : words) word %= kPrime;
  words.front() = kPrime - 1;
  return words;
}

bool multiplies(Device& device, const Ntt& ntt, const Shape& shape) {
  const uint64_t d = shape.d;
  const uint64_t pitch = (shape.columns + 3) / 4 * 4;
  const uint64_t polynomials = (shape.lead + shape.rows + d - 1) / d;
  const std::vector<uint8_t> bytes = seeded_bytes(shape.rows * pitch, 1);
  const std::vector<uint32_t> factors = seeded_residues(polynomials * d, 2);
  std::vector<uint32_t> expected = seeded_residues(shape.columns * d + 1, 3);
  const DeviceBuffer<uint8_t> matrix(device, bytes, "a self-check");
  const DeviceBuffer<uint32_t> spectra(device, factors, "a self-check");
  const DeviceBuffer<uint32_t> sums(device, expected, "a self-check");
  multiply_columns(
      device, DeviceRing(device, ntt),
      {matrix.data(), shape.rows, shape.columns, pitch, shape.lead, spectra.data(), sums.data()});

  for (uint64_t c = 0; c < shape.columns; ++c) {
    std::vector<uint32_t> column(polynomials * d);
    for (uint64_t r = 0; r < shape.rows; ++r) column[shape.lead + r] = bytes[r * pitch + c];
    for (uint64_t first = 0; first < column.size(); first += d) {
      const auto spectrum = ntt_reference({&column[first], &column[first] + d}, ntt.root(), kPrime);
      for (uint64_t i = 0; i < d; ++i) {
        uint32_t& sum = expected[c * d + i];
        sum = (sum + uint64_t{spectrum[i]} * factors[first + i]) % kPrime;
      }
    }
  }
  return sums.download() == expected;
}

bool rounds(Device& device, const Ntt& ntt) {
  const std::vector<uint32_t> coefficients = seeded_residues(ntt.size(), 4);
  std::vector<uint32_t> words;
  std::vector<uint16_t> expected;
  for (const uint64_t residue : coefficients) {
    words.push_back(((residue << 32) + kPrime / 2) / kPrime);
    expected.push_back((words.back() + 0x8000) >> 16);
  }
  const DeviceBuffer<uint32_t> plain(device, words, "a self-check");
  const DeviceBuffer<uint32_t> spectrum(device, ntt_reference(coefficients, ntt.root(), kPrime),
                                        "a self-check");
  const DeviceBuffer<uint16_t> from_plain(device, words.size(), "a self-check");
  const DeviceBuffer<uint16_t> from_spectrum(device, words.size(), "a self-check");
  round_words(device, plain.data(), plain.size(), from_plain.data());
  round_coefficients(device, DeviceRing(device, ntt), spectrum.data(), 1, from_spectrum.data());
  return from_plain.download() == expected && from_spectrum.download() == expected;
}

}  // namespace

DeviceRing::DeviceRing(Device& device, const Ntt& ntt)
    : WideRing{}, memory_(device, 2 * ntt.size(), "a transform's twiddles") {
  const Modulus& modulus = ntt.modulus();
  if (!modulus.wide || ntt.size() > 2048) throw std::logic_error("the GPU has no such ring");
  const auto multiplier = [&](uint32_t residue) { return modulus.factor(residue).value; };
  prime = modulus.prime;
  reciprocal = modulus.reciprocal;
  radix = modulus.radix.value;
  bits = std::countr_zero(ntt.size());
  one_over_d = multiplier(modulus.inverse(d()));
  twiddles = memory_.data();
  fill_twiddles(device, *this, multiplier(ntt.root()), multiplier(modulus.inverse(ntt.root())));
}

std::vector<Check> check_ring(Device& device) {
  Check product{"hint", "cuda"};
  Check rounding{"rounding", "cuda"};
  for (const Shape& shape : kShapes) {
    const Ntt ntt(kPrime, shape.d);
    const auto expect = [&](Check& check, bool same) {
      ++check.cases;
      if (same || !check.failure.empty()) return;
      check.failure = "seeds 1 to 4, " + std::to_string(shape.d) + " points, " +
                      std::to_string(shape.rows) + " rows";
    };
    expect(product, multiplies(device, ntt, shape));
    expect(rounding, rounds(device, ntt));
  }
  return {product, rounding};
}

}  // namespace octopir::kernels::cuda
