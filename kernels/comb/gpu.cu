// The comb of kernels/comb/comb.hpp, with a team of lanes for each product. A team with no work
// repeats the last team's and stores nothing, so that warps stay whole. Each kernel multiplies in
// one place only, because a product is 10 to 25 KiB of code.
#include "kernels/comb/team.cuh"
#include "kernels/runtime/cuda/byte_window.cuh"

namespace octopir::kernels::cuda {
namespace {

constexpr uint32_t kThreads = 128;

/// On a multiprocessor. Without this, ptxas may spill a register to make room for more.
constexpr uint32_t kBlocks = 2;

template <uint32_t kLimbs>
__global__ void __launch_bounds__(kThreads, kBlocks) multiply(TeamRing ring, ElementRuns runs) {
  const Team<kLimbs> team(ring);
  const uint64_t job = min(team.number(), runs.runs * runs.length - 1);
  const uint64_t first = job / runs.length * runs.stride;
  const uint64_t i = job % runs.length;
  const auto product = team.product(team.load(runs.a, first + i * runs.a_step),
                                    team.load(runs.b, first + i * runs.b_step));
  if (job == team.number()) team.store(product, runs.out, first + i);
}

template <uint32_t kLimbs>
__global__ void __launch_bounds__(kThreads, kBlocks)
    grow(TeamRing ring, CombPass pass, const uint32_t* bases) {
  const Team<kLimbs> team(ring);
  const uint32_t base = min(team.number(), uint64_t{pass.bases - 1});
  auto power = team.load(bases, base);
  for (uint32_t span = 0; span < pass.spans; ++span) {
#pragma unroll 1
    for (uint32_t i = 0; span > 0 && i < 8 * pass.span_bytes; ++i)
      power = team.product(power, power);
    const uint32_t tooth = span * pass.bases + base;
    const uint64_t entry =
        (uint64_t{tooth / pass.width} << pass.width) + (1U << tooth % pass.width);
    if (base == team.number()) team.store(power, pass.tables, entry);
  }
}

/// One product's exponents.
struct Exponent {
  const uint8_t* first;
  uint64_t row_bytes;
  uint32_t bytes;

  __device__ Exponent(const ExponentGrid& grid, uint64_t product) : row_bytes(grid.row_bytes) {
    const uint64_t within = product % grid.chunks * grid.chunk_bytes;
    first = grid.bytes + product / grid.chunks * grid.item_bytes + within;
    bytes = min(grid.chunk_bytes, grid.item_bytes - within);
  }

  /// Bit `bit` of the span of each of the table's teeth. Teeth beyond the last are beyond `bytes`.
  __device__ uint32_t index(const CombPass& pass, uint32_t table, uint32_t bit) const {
    uint32_t base = table * pass.width % pass.bases;
    uint32_t byte = table * pass.width / pass.bases * pass.span_bytes + bit / 8;
    uint32_t bits = 0;
#pragma unroll 4
    for (uint32_t i = 0; i < pass.width; ++i) {
      if (byte < bytes) bits |= (__ldg(first + base * row_bytes + byte) >> bit % 8 & 1U) << i;
      if (++base < pass.bases) continue;
      base = 0;
      byte += pass.span_bytes;
    }
    return bits;
  }
};

/// Horner's rule along the spans: for each bit a squaring, then an entry of each table. The teams
/// of a warp are on one slice as a rule, so they read the same table.
template <uint32_t kLimbs>
__global__ void __launch_bounds__(kThreads, kBlocks)
    walk(TeamRing ring, CombPass pass, ExponentGrid grid, uint32_t slices, uint32_t* partials) {
  const Team<kLimbs> team(ring);
  const uint64_t job = min(team.number(), grid.products() * slices - 1);
  const Exponent exponent(grid, job % grid.products());
  const uint32_t tables = (pass.table_count() + slices - 1) / slices;
  const uint32_t first_table = job / grid.products() * tables;

  auto product = team.load(ring.one, 0);
  for (uint32_t bit = 8 * pass.span_bytes; bit-- > 0;) {
#pragma unroll 1
    for (uint32_t turn = 0; turn <= tables; ++turn) {
      auto factor = product;
      if (turn > 0) {
        const uint32_t table = first_table + turn - 1;
        const uint32_t index = exponent.index(pass, table, bit);
        factor = team.load(index == 0 ? ring.one : pass.tables,
                           index == 0 ? 0 : (uint64_t{table} << pass.width) + index);
      }
      product = team.product(product, factor);
    }
  }
  if (job == team.number()) team.store(product, partials, job);
}

/// A thread for each chunk of each family. This is a few additions for each word, beside the
/// comb's thousands of multiplications.
__global__ void moebius(Families families, const uint32_t* modulus, uint32_t words, uint32_t* out) {
  const uint64_t products = families.count * families.chunks;
  const uint64_t product = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (product >= products) return;
  const auto value = [&](uint32_t k) { return out + (k * products + product) * words; };

  const ByteWindow bytes(families.bytes, families.size);
  const uint64_t within = (families.first_chunk + product % families.chunks) * families.chunk_bytes;
  const uint32_t length = min(families.chunk_bytes, families.item_bytes - within);
  for (uint32_t k = 0; k < families.children; ++k) {
    const uint64_t item = families.first_item + product / families.chunks * families.children + k;
    for (uint32_t at = 0; at < 4 * words; at += 4) {
      value(k)[at / 4] = bytes.four_bytes(item * families.item_bytes + within + at) &
                         low_bits(8 * (max(length, at) - at));
    }
  }

  // Adds or subtracts, and gives the carry or the borrow.
  const auto add = [&](uint32_t* to, const uint32_t* other, int64_t sign) {
    int64_t carry = 0;
    for (uint32_t i = 0; i < words; ++i, carry >>= 32) to[i] = carry += to[i] + sign * other[i];
    return carry;
  };
  for (uint32_t bit = 1; bit < families.children; bit *= 2) {
    for (uint32_t k = bit; k < families.children; k = (k + 1) | bit) {
      if (add(value(k), value(k - bit), -1) != 0) add(value(k), modulus, 1);
    }
  }
}

/// Launches the instance that suits the ring, with a team for each job.
template <class Kernel, class... Arguments>
void launch_teams(Device& device, const char* name, Kernel shorter, Kernel longer, uint64_t jobs,
                  const TeamRing& ring, Arguments... arguments) {
  const uint64_t warps = ceil_div(jobs * ring.lanes, kWarp);
  const uint32_t threads = warps < kThreads / kWarp ? kWarp : kThreads;
  launch(device, name, ring.lane_limbs == kLaneLimbs[0] ? shorter : longer,
         {ceil_div(warps * kWarp, threads), threads}, ring, arguments...);
}

constexpr uint32_t kShort = kLaneLimbs[0];
constexpr uint32_t kLong = kLaneLimbs[1];

}  // namespace

void multiply_elements(Device& device, const TeamRing& ring, const ElementRuns& runs) {
  launch_teams(device, "multiply_elements", multiply<kShort>, multiply<kLong>,
               runs.runs * runs.length, ring, runs);
}

void grow_teeth(Device& device, const TeamRing& ring, const CombPass& pass, const uint32_t* bases) {
  launch_teams(device, "grow_teeth", grow<kShort>, grow<kLong>, pass.bases, ring, pass, bases);
}

void walk_tables(Device& device, const TeamRing& ring, const CombPass& pass,
                 const ExponentGrid& exponents, uint32_t slices, uint32_t* partials) {
  launch_teams(device, "walk_tables", walk<kShort>, walk<kLong>, exponents.products() * slices,
               ring, pass, exponents, slices, partials);
}

void moebius_transform(Device& device, const Families& families, const uint32_t* modulus,
                       uint32_t words, uint32_t* out) {
  launch(device, "moebius_transform", moebius,
         {ceil_div(families.count * families.chunks, kThreads), kThreads}, families, modulus, words,
         out);
}

}  // namespace octopir::kernels::cuda
