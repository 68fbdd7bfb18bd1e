#include "kernels/comb/gpu.hpp"

#include <bit>
#include <limits>

namespace octopir::kernels::cuda {
namespace {

using std::uint32_t;
using std::uint64_t;

/// Two warps for each of a multiprocessor's four schedulers, which is about what registers allow.
constexpr uint64_t kBusyThreads = 256;

/// Tables take at most this part of the device's memory.
constexpr uint64_t kTableDivisor = 32;

constexpr MontgomeryKernel layout(std::string_view name, std::size_t limbs) {
  return {.name = name, .lanes = 1, .tile = limbs, .limb_bits = kTeamLimbBits, .sum_bits = 128};
}

/// Lanes by limbs of a lane, from the shortest.
constexpr MontgomeryKernel kLayouts[] = {
    layout("cuda_teams_1x9", 9),       layout("cuda_teams_1x14", 14),
    layout("cuda_teams_2x9", 2 * 9),   layout("cuda_teams_2x14", 2 * 14),
    layout("cuda_teams_4x9", 4 * 9),   layout("cuda_teams_4x14", 4 * 14),
    layout("cuda_teams_8x9", 8 * 9),   layout("cuda_teams_8x14", 8 * 14),
    layout("cuda_teams_16x9", 16 * 9), layout("cuda_teams_16x14", 16 * 14),
    layout("cuda_teams_32x9", 32 * 9)};

/// The time of a comb, counted in products that follow each other.
struct Problem {
  uint64_t bases;
  uint64_t products;
  uint64_t exponent_bytes;
  uint64_t teams;

  uint64_t cost(const CombShape& shape) const {
    const uint64_t spans = ceil_div(exponent_bytes, shape.span_bytes);
    const uint64_t tables = ceil_div(shape.pass_bases * spans, shape.width);
    const uint64_t span_bits = 8 * shape.span_bytes;
    const uint64_t rounds = ceil_div(products * shape.slices, teams);
    const uint64_t grow = ceil_div(shape.pass_bases, teams) * (spans - 1) * span_bits;
    const uint64_t fill = shape.width + (tables << shape.width) / teams;
    const uint64_t walk = rounds * (span_bits * (ceil_div(tables, shape.slices) + 1) + 1);
    return ceil_div(bases, shape.pass_bases) * (grow + fill + walk + std::bit_width(shape.slices));
  }
};

}  // namespace

const MontgomeryKernel& team_layout(std::size_t modulus_bits) {
  for (const MontgomeryKernel& kernel : kLayouts) {
    if (modulus_bits + 5 <= kernel.tile * kTeamLimbBits) return kernel;  // R > 16 N
  }
  throw std::length_error("the modulus is too long for a warp");
}

Comb::Comb(Device& device, const Ring& ring) : device_(device) {
  const uint32_t lane_limbs = kLaneLimbs[ring.limbs % kLaneLimbs[0] == 0 ? 0 : 1];
  ring_ = {static_cast<uint32_t>(ring.limbs / lane_limbs), lane_limbs,
           static_cast<uint32_t>(ring.inverse)};
  std::vector<Limb> constants(2 * ring.words);
  std::copy_n(ring.modulus, ring.limbs, constants.begin());
  std::copy_n(ring.one, ring.words, &constants[ring.words]);
  constants_ = upload(constants);
  ring_.modulus = constants_.data();
  ring_.one = constants_.data() + ring_.words();
}

uint64_t Comb::word_of(uint64_t digit, uint64_t limb) const {
  return 2 * (limb % ring_.lane_limbs * ring_.lanes + limb / ring_.lane_limbs) + digit % 2 +
         digit / 2 * ring_.words();
}

Comb::Elements Comb::upload(std::span<const Limb> elements) const {
  const uint64_t limbs = ring_.words() / 2;
  std::vector<uint32_t> words(elements.size());
#pragma omp parallel for if (elements.size() > 1 << 16)
  for (uint64_t digit = 0; digit < elements.size() / limbs; ++digit) {
    for (uint64_t i = 0; i < limbs; ++i)
      words[word_of(digit, i)] = static_cast<uint32_t>(elements[digit * limbs + i]);
  }
  return {device_, words, "a query's ciphertexts"};
}

std::vector<Limb> Comb::download(const Elements& elements) const {
  const uint64_t limbs = ring_.words() / 2;
  const std::vector<uint32_t> words = elements.download();
  std::vector<Limb> all(words.size());
#pragma omp parallel for if (all.size() > 1 << 16)
  for (uint64_t digit = 0; digit < all.size() / limbs; ++digit) {
    for (Limb i = 0, carry = 0; i < limbs; ++i, carry >>= kTeamLimbBits) {
      carry += words[word_of(digit, i)];
      all[digit * limbs + i] = carry % (Limb{1} << kTeamLimbBits);
    }
  }
  return all;
}

std::vector<Limb> Comb::leave(Elements elements) const {
  std::vector<Limb> plain_one(ring_.words());
  plain_one[0] = 1;
  const Elements divisor = upload(plain_one);
  multiply_elements(device_, ring_,
                    {.out = elements.data(),
                     .a = elements.data(),
                     .b = divisor.data(),
                     .length = elements.size() / ring_.words(),
                     .b_step = 0});
  return download(elements);
}

Comb::Elements Comb::ones(uint64_t count) const {
  Elements all(device_, count * ring_.words(), "products of ciphertexts");
  multiply_elements(device_, ring_,
                    {.out = all.data(),
                     .a = ring_.one,
                     .b = ring_.one,
                     .length = count,
                     .a_step = 0,
                     .b_step = 0});
  return all;
}

CombShape Comb::plan(uint64_t bases, const ExponentGrid& exponents) const {
  const Properties& gpu = device_.properties();
  const Problem problem{bases, exponents.products(), exponents.chunk_bytes,
                        gpu.multiprocessors * kBusyThreads / ring_.lanes};
  const uint64_t entries = gpu.memory_bytes / kTableDivisor / (ring_.words() * sizeof(uint32_t));
  CombShape best;
  uint64_t least = std::numeric_limits<uint64_t>::max();
  for (uint64_t width = 1; width <= kMaxCombWidth; ++width) {
    const uint64_t most_teeth = (entries >> width) * width;
    for (uint64_t spans = 1; spans <= std::min(most_teeth, problem.exponent_bytes);
         spans += 1 + spans / 8) {
      CombShape shape{.width = width,
                      .span_bytes = ceil_div(problem.exponent_bytes, spans),
                      .pass_bases = ceil_div(bases, ceil_div(bases, most_teeth / spans))};
      const uint64_t tables = ceil_div(shape.pass_bases * spans, width);
      for (uint64_t rounds = 1; rounds <= 4; ++rounds) {
        shape.slices = std::clamp<uint64_t>(rounds * problem.teams / problem.products, 1, tables);
        if (const uint64_t cost = problem.cost(shape); cost < least) {
          least = cost;
          best = shape;
        }
      }
    }
  }
  return best;
}

void Comb::multiply_by_powers(const Elements& bases, ExponentGrid exponents, const CombShape& shape,
                              Elements& products) const {
  const uint64_t words = ring_.words();
  const uint64_t count = exponents.products();
  CombPass pass{static_cast<uint32_t>(shape.pass_bases),
                static_cast<uint32_t>(ceil_div(exponents.chunk_bytes, shape.span_bytes)),
                static_cast<uint32_t>(shape.span_bytes), static_cast<uint32_t>(shape.width)};
  const Elements tables(device_, (uint64_t{pass.table_count()} << pass.width) * words,
                        "the comb's tables");
  const Elements partials(device_, shape.slices * count * words, "products of ciphertexts");
  pass.tables = tables.data();

  for (uint64_t first = 0; first < bases.size() / words; first += shape.pass_bases) {
    pass.bases = std::min(shape.pass_bases, bases.size() / words - first);
    grow_teeth(device_, ring_, pass, bases.data() + first * words);

    // Each tooth doubles its table. Entry 0 is never read, and the last table may lack teeth.
    const uint64_t teeth = uint64_t{pass.bases} * pass.spans;
    for (uint64_t bit = 1; bit < std::min(shape.width, teeth); ++bit) {
      uint32_t* tooth = tables.data() + (words << bit);
      multiply_elements(device_, ring_,
                        {.out = tooth + words,
                         .a = tables.data() + words,
                         .b = tooth,
                         .length = (uint64_t{1} << bit) - 1,
                         .b_step = 0,
                         .runs = ceil_div(teeth - bit, shape.width),
                         .stride = uint64_t{1} << shape.width});
    }

    uint32_t* factors = partials.data();
    walk_tables(device_, ring_, pass, exponents, shape.slices, factors);
    for (uint64_t slices = shape.slices; slices > 1; slices -= slices / 2) {
      const uint32_t* others = factors + (slices - slices / 2) * count * words;
      multiply_elements(device_, ring_, {factors, factors, others, slices / 2 * count});
    }
    multiply_elements(device_, ring_, {products.data(), products.data(), factors, count});
    exponents.bytes += pass.bases * exponents.row_bytes;
  }
}

}  // namespace octopir::kernels::cuda
