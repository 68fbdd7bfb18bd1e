// The widest vector that the including file is compiled for. A loop written on it serves every
// instruction set, NEON included; its functions must be static, as each file compiles its own.
#pragma once

#include <cstdint>
#include <cstring>

namespace octopir::kernels {

#if defined(__AVX512F__)
constexpr std::uint64_t kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr std::uint64_t kVectorBytes = 32;
#else
constexpr std::uint64_t kVectorBytes = 16;
#endif

constexpr std::uint64_t kLineBytes = 64;

using Vector [[gnu::vector_size(kVectorBytes)]] = std::uint32_t;

static inline Vector load_vector(const std::uint8_t* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

static inline void store_vector(std::uint8_t* to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

}  // namespace octopir::kernels
