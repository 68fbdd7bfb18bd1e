#include "kernels/spectra/gpu.hpp"

#include "kernels/byte_product/probe.hpp"
#include "kernels/ring/gpu.hpp"
#include "kernels/spectra/probe.hpp"

namespace octopir::kernels::cuda {

using std::uint32_t;
using std::uint64_t;

namespace {

/// Adds two spectra on the device, and packs the sum, which has the largest residue in it.
bool adds_and_packs(Device& device, const Ntt& ntt, uint32_t bits) {
  std::vector<uint32_t> first = seeded_words(kSpectrumWords, 1);
  std::vector<uint32_t> second = seeded_words(kSpectrumWords, 2);
  first[0] = kSpectrumPrime - 1;
  second[0] = 0;
  std::vector<uint32_t> expected(kSpectrumWords / 32 * bits);
  for (uint64_t i = 0; i < kSpectrumWords; ++i) {
    first[i] %= kSpectrumPrime;
    second[i] %= kSpectrumPrime;
    const uint64_t sum = (uint64_t{first[i]} + second[i]) % kSpectrumPrime;
    const uint64_t rounded = ((sum << bits) + kSpectrumPrime / 2) / kSpectrumPrime;
    for (uint64_t b = 0, at = i * bits; b < bits; ++b, ++at) {
      expected[at / 32] |= static_cast<uint32_t>(rounded >> b & 1) << at % 32;
    }
  }
  const DeviceBuffer<uint32_t> from(device, ntt_reference(first, ntt.root(), kSpectrumPrime),
                                    "a self-check");
  const DeviceBuffer<uint32_t> into(device, ntt_reference(second, ntt.root(), kSpectrumPrime),
                                    "a self-check");
  const DeviceBuffer<uint32_t> packed(device, expected.size(), "a self-check");
  add_spectra(device, from.data(), into.data(), 1);
  pack_coefficients(device, DeviceRing(device, ntt), into.data(), 1, bits, packed.data());
  return packed.download() == expected;
}

Check check_packing(Device& device) {
  const Ntt ntt(kSpectrumPrime, kSpectrumWords);
  Check check{"spectrum packing", kSpectrumProductName};
  for (const uint32_t bits : {9, 16, 23}) {
    ++check.cases;
    if (!check.failure.empty() || adds_and_packs(device, ntt, bits)) continue;
    check.failure = "seeds 1 and 2, " + std::to_string(bits) + " bits";
  }
  return check;
}

}  // namespace

void spectrum_product(Device& device, const SpectrumMatrix& matrix,
                      std::span<const uint32_t* const> factors, uint32_t* sums) {
  if (matrix.rows == 0) return;
  const uint64_t words = matrix.rows * kSpectrumWords;
  for (uint64_t first = 0; first < factors.size(); first += kSpectrumVectorsAtOnce) {
    const uint64_t count = std::min<uint64_t>(kSpectrumVectorsAtOnce, factors.size() - first);
    DeviceBuffer<uint32_t> group(device, count * words, "the queries");
    for (uint64_t v = 0; v < count; ++v) group.upload({factors[first + v], words}, v * words);
    multiply_spectra(device,
                     {matrix.bytes, matrix.rows, matrix.columns, matrix.stride, group.data(),
                      sums + first * matrix.columns * kSpectrumWords},
                     count);
  }
}

std::vector<Check> check_spectra(Device& device) {
  const auto product = [&](const SpectrumMatrix& matrix, std::span<const SpectrumVector> vectors) {
    const uint64_t words = matrix.columns * kSpectrumWords;
    const DeviceBuffer<std::uint8_t> bytes(device, {matrix.bytes, matrix.rows * matrix.stride},
                                           "a self-check");
    DeviceBuffer<uint32_t> sums(device, vectors.size() * words, "a self-check");
    std::vector<const uint32_t*> factors;
    for (uint64_t v = 0; v < vectors.size(); ++v) {
      factors.push_back(vectors[v].factors);
      sums.upload({vectors[v].sums, words}, v * words);
    }
    spectrum_product(device, {bytes.data(), matrix.rows, matrix.columns, matrix.stride}, factors,
                     sums.data());
    for (uint64_t v = 0; v < vectors.size(); ++v)
      sums.download({vectors[v].sums, words}, v * words);
  };
  return {check_spectrum_product(kSpectrumProductName, product), check_packing(device)};
}

}  // namespace octopir::kernels::cuda
