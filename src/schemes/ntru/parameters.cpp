#include "schemes/ntru/parameters.hpp"

#include <array>
#include <cmath>

namespace octopir::ntru {
namespace {

// The largest suitable primes whose widths add up to the paper's first and last moduli: 160 and 88,
// 250 and 154, 512 and 392 bits. They are part of the message format.
constexpr std::array<u32, 6> kPrimes3{1073692673, 536690689, 536641537,
                                      16760833,   16580609,  16515073};
constexpr std::array<u32, 10> kPrimes4{67043329, 66813953, 66551809, 66420737, 33292289,
                                       33128449, 16580609, 16515073, 16384001, 16121857};
constexpr std::array<u32, 19> kPrimes5{268369921, 268238849, 268042241, 267059201, 265486337,
                                       265420801, 264634369, 264306689, 263913473, 263454721,
                                       263323649, 263258113, 261947393, 261881857, 16580609,
                                       16515073,  16384001,  16121857,  14942209};

// Likewise for Dai's multiples of 24 bits: 168 and 96, 264 and 168, 528 and 408. The paper's primes
// all have 24 bits, but too few of those suit the longer transforms.
constexpr std::array<u32, 7> kDaiPrimes3{16760833, 16580609, 16515073, 16465921,
                                         16384001, 16269313, 16121857};
constexpr std::array<u32, 10> kDaiPrimes4{268369921, 268271617, 268238849, 268042241, 267943937,
                                          267550721, 16580609,  16515073,  16384001,  16121857};
constexpr std::array<u32, 20> kDaiPrimes5{268369921, 268238849, 268042241, 132710401, 132120577,
                                          131923969, 131530753, 130809857, 130744321, 128253953,
                                          127795201, 127664129, 126615553, 126222337, 126025729,
                                          16580609,  16515073,  16384001,  16121857,  14942209};

constexpr std::array<ParameterSet, 3> kSets{{
    {3, 4369, 4096, 16, kPrimes3, 57.5, 72.5, 65.5},
    {4, 8191, 8190, 13, kPrimes4, 127, 142, 135},
    {5, 21845, 16384, 16, kPrimes5, 284, 301, 293},
}};

/// The bounds stay, as noise follows the key and the primes that are dropped, not those that
/// remain.
constexpr ParameterSet with_primes(ParameterSet set, std::span<const u32> primes) {
  set.primes = primes;
  return set;
}

constexpr std::array<ParameterSet, 3> kDaiSets{with_primes(kSets[0], kDaiPrimes3),
                                               with_primes(kSets[1], kDaiPrimes4),
                                               with_primes(kSets[2], kDaiPrimes5)};

}  // namespace

double ParameterSet::modulus_bits(u64 level) const {
  double bits = 0;
  for (const u32 prime : primes.first(primes_at(level))) bits += std::log2(prime);
  return bits;
}

std::span<const ParameterSet> parameter_sets(Moduli moduli) {
  return moduli == Moduli::dai ? kDaiSets : kSets;
}

}  // namespace octopir::ntru
