#include "kernels/peak/peak.hpp"

#include <omp.h>

#include "kernels/peak/loops.hpp"

namespace octopir::kernels {

void Peak::run(double bytes) const {
  const auto count = static_cast<std::uint64_t>(bytes) / vector_bytes;
#pragma omp parallel
  repeat(count / static_cast<std::uint64_t>(omp_get_num_threads()));
}

const Peak* peak_of(Instruction instruction) {
  using enum Feature;
  using enum Instruction;
  static constexpr Peak peaks[] = {
#ifdef __x86_64__
      {load, avx512f, "loads from L1", 64, peak::load_avx512f},
      {load, avx2, "loads from L1", 32, peak::load_avx2},
      {shuffle, avx512f, "shuffles", 64, peak::shuffle_avx512f},
      {shuffle, avx2, "shuffles", 32, peak::shuffle_avx2},
      {galois, gfni, "GFNI products", 64, peak::galois_gfni},
      {product, ifma, "IFMA products", 64, peak::product_ifma},
      {aes_round, vaes, "AES rounds", 64, peak::round_vaes},
      {aes_round, aesni, "AES rounds", 16, peak::round_aesni},
#endif
      {load, none, "loads from L1", 16, peak::load_portable},
  };
  for (const Peak& found : peaks) {
    if (found.instruction == instruction && usable(found.needs)) return &found;
  }
  return nullptr;
}

}  // namespace octopir::kernels
