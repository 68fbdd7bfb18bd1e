#include "kernels/read/read.hpp"

namespace octopir::kernels {

std::uint64_t stream_read_ref(const std::uint8_t* bytes, std::uint64_t size) {
  std::uint64_t sum = 0;
  for (std::uint64_t i = 0; i < size; ++i) sum ^= std::uint64_t{bytes[i]} << i % 8 * 8;
  return sum;
}

}  // namespace octopir::kernels
