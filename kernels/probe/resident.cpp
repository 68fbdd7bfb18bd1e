#include "kernels/probe/resident.hpp"

#include <cstring>
#include <random>

#include "kernels/runtime/memory.hpp"

namespace octopir::kernels {

ResidentBytes::ResidentBytes(std::uint64_t size) : bytes_(nullptr, std::free) {
  constexpr std::uint64_t kPageBytes = 2 << 20;
  const std::uint64_t pages = size / kPageBytes + 1;
  bytes_.reset(static_cast<std::uint8_t*>(allocate_aligned(pages * kPageBytes)));
  const std::vector<std::uint8_t> pattern = seeded_bytes(kPageBytes, 1);
#pragma omp parallel for schedule(static)
  for (std::uint64_t page = 0; page < pages; ++page) {
    std::memcpy(bytes_.get() + page * kPageBytes, pattern.data(), kPageBytes);
  }
}

std::vector<std::uint8_t> seeded_bytes(std::uint64_t size, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::vector<std::uint8_t> bytes(size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(generator());
  return bytes;
}

}  // namespace octopir::kernels
