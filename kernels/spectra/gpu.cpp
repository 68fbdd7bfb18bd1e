#include "kernels/spectra/gpu.hpp"

#include "kernels/spectra/gpu_kernels.hpp"
#include "kernels/spectra/probe.hpp"

namespace octopir::kernels::cuda {

using std::uint32_t;
using std::uint64_t;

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
  return {check_spectrum_product(kSpectrumProductName, product)};
}

}  // namespace octopir::kernels::cuda
