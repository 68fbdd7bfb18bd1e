#include "kernels/read/read.hpp"

#include <omp.h>

#include <algorithm>

#include "kernels/read/lanes.hpp"

namespace octopir::kernels {

std::span<const ReadVariant> read_variants() {
  static constexpr ReadVariant variants[] = {
#ifdef __x86_64__
      {"read_avx512f", Feature::avx512f, fold_avx512f},
      {"read_avx2", Feature::avx2, fold_avx2},
#endif
      {"read_portable", Feature::none, fold_portable},
  };
  return variants;
}

std::uint64_t stream_read(const std::uint8_t* bytes, std::uint64_t size) {
  const auto fold = best_of(read_variants()).fold;
  const auto threads = static_cast<std::uint64_t>(omp_get_max_threads());
  const std::uint64_t part_bytes = (size / threads / kLineBytes + 1) * kLineBytes;
  std::uint64_t sum = 0;
#pragma omp parallel for schedule(static) reduction(^ : sum)
  for (std::uint64_t t = 0; t < threads; ++t) {
    const std::uint64_t begin = std::min(t * part_bytes, size);
    sum ^= fold(bytes + begin, std::min(part_bytes, size - begin));
  }
  return sum;
}

}  // namespace octopir::kernels
