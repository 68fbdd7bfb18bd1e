// The kernels behind cuda::Comb. All pointers are to the device.
#pragma once

#include "kernels/runtime/cuda/launch.hpp"
#include "kernels/runtime/cuda/rounding.hpp"

namespace octopir::kernels::cuda {

inline constexpr std::uint32_t kTeamLimbBits = 29;

/// The limbs of a digit that a lane may hold. Nine suit an N of 2^k bits, and 14 one of 3 x 2^k.
inline constexpr std::uint32_t kLaneLimbs[] = {9, 14};

/// The integers modulo N^2. An element is the words [limb of a lane][lane][digit].
struct TeamRing {
  std::uint32_t lanes;  ///< of a team: a power of two, up to a warp
  std::uint32_t lane_limbs;
  std::uint32_t inverse;         ///< -1 / N, modulo a limb
  const std::uint32_t* modulus;  ///< N, as an element
  const std::uint32_t* one;

  constexpr std::uint64_t words() const { return std::uint64_t{2} * lanes * lane_limbs; }
};

/// For each base, a row of items that are cut into chunks. Each chunk is the exponent of one
/// product, little-endian.
struct ExponentGrid {
  const std::uint8_t* bytes;
  std::uint64_t row_bytes;
  std::uint64_t items;
  std::uint64_t item_bytes;
  std::uint64_t chunks;
  std::uint64_t chunk_bytes;  ///< an item's last chunk may be shorter

  constexpr std::uint64_t products() const { return items * chunks; }
};

/// The bases whose tables are in memory. Tooth t belongs to base t % bases and span t / bases.
struct CombPass {
  std::uint32_t bases;
  std::uint32_t spans;
  std::uint32_t span_bytes;
  std::uint32_t width;
  std::uint32_t* tables;

  constexpr std::uint32_t table_count() const { return (bases * spans + width - 1) / width; }
};

/// For i < length, out[i] = a[i * a_step] b[i * b_step]. Each further run is `stride` elements on.
struct ElementRuns {
  std::uint32_t* out;
  const std::uint32_t* a;
  const std::uint32_t* b;
  std::uint64_t length;
  std::uint64_t a_step = 1;
  std::uint64_t b_step = 1;
  std::uint64_t runs = 1;
  std::uint64_t stride = 0;
};

OCTOPIR_CU void multiply_elements(Device& device, const TeamRing& ring, const ElementRuns& runs);

/// Writes each tooth: the entry of its table with one bit set.
OCTOPIR_CU void grow_teeth(Device& device, const TeamRing& ring, const CombPass& pass,
                           const std::uint32_t* bases);

/// partials[slice][product] is the factor of that product which a slice of the tables gives.
OCTOPIR_CU void walk_tables(Device& device, const TeamRing& ring, const CombPass& pass,
                            const ExponentGrid& exponents, std::uint32_t slices,
                            std::uint32_t* partials);

/// Siblings, which are items that follow each other, and some of the chunks of each.
struct Families {
  const std::uint8_t* bytes;  ///< for a ByteWindow
  std::uint64_t size;
  std::uint64_t first_item;
  std::uint64_t count;
  std::uint32_t children;
  std::uint64_t item_bytes;
  std::uint64_t chunk_bytes;
  std::uint64_t first_chunk;
  std::uint64_t chunks;
};

/// out[k][family][chunk] is the sum over the submasks j of k of +-child j, with a minus for each
/// bit that j lacks, modulo `modulus`. That has `words` of 32 bits, and is above every chunk.
OCTOPIR_CU void moebius_transform(Device& device, const Families& families,
                                  const std::uint32_t* modulus, std::uint32_t words,
                                  std::uint32_t* out);

}  // namespace octopir::kernels::cuda
