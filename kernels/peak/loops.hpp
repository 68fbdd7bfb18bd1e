// The loops behind the peaks, written once for every instruction set.
#pragma once

#include "kernels/runtime/vector.hpp"

namespace octopir::kernels::peak {

void load_portable(std::uint64_t count);
void load_avx2(std::uint64_t count);
void load_avx512f(std::uint64_t count);
void shuffle_avx2(std::uint64_t count);
void shuffle_avx512f(std::uint64_t count);
void galois_gfni(std::uint64_t count);
void product_ifma(std::uint64_t count);
void round_aesni(std::uint64_t count);
void round_vaes(std::uint64_t count);

/// `count` times x = step(x, y), in enough separate chains to hide any latency.
template <class Lanes>
static void chained(std::uint64_t count, auto step) {
  constexpr std::uint64_t kChains = 12;
  static volatile Lanes unknown;
  Lanes chains[kChains];
  for (Lanes& chain : chains) chain = unknown;
  const Lanes operand = unknown;
  for (std::uint64_t done = 0; done < count; done += kChains) {
#pragma GCC unroll 12
    for (Lanes& chain : chains) chain = step(chain, operand);
  }
  for (const Lanes& chain : chains) {
    [[maybe_unused]] const volatile Lanes kept = chain;
  }
}

static inline void loads(std::uint64_t count) {
  constexpr std::uint64_t kVectors = 32;
  static const volatile Vector near[kVectors] = {};
  for (std::uint64_t done = 0; done < count; done += kVectors) {
#pragma GCC unroll 32
    for (const volatile Vector& vector : near) {
      [[maybe_unused]] const Vector loaded = vector;
    }
  }
}

}  // namespace octopir::kernels::peak
