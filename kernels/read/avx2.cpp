#include "kernels/read/lanes.hpp"

namespace octopir::kernels {

std::uint64_t fold_avx2(const std::uint8_t* bytes, std::uint64_t size) {
  return fold_vectors(bytes, size);
}

}  // namespace octopir::kernels
