// The comb's shape, chosen by counting the multiplications on its slowest thread.
#include <algorithm>
#include <limits>

#include "kernels/comb/tables.hpp"

namespace octopir::kernels {
namespace {

using namespace tables;

constexpr double kSquareCost = 0.75;  ///< in multiplications of a bundle

/// Bounds the indices that a thread holds: 1 KiB for each table.
constexpr std::size_t kMaxTables = 256;

struct Problem {
  std::size_t bases;
  std::size_t products;
  std::size_t exponent_bytes;
  std::size_t lanes;  ///< of all the threads together

  double cost(const CombShape& shape) const {
    const auto rounds = [&](std::size_t jobs) {
      return static_cast<double>(ceil_div(jobs, lanes));
    };
    const std::size_t teeth = ceil_div(exponent_bytes, shape.span_bytes);
    const std::size_t tables = ceil_div(shape.pass_bases * teeth, shape.width);
    const auto span_bits = static_cast<double>(8 * shape.span_bytes);
    const auto chain = static_cast<double>(teeth - 1) * span_bits;
    const auto lookups = static_cast<double>(ceil_div(tables, shape.slices));

    const double grow = rounds(shape.pass_bases) * chain * kSquareCost;
    const double fill = rounds(tables << shape.width) * kEntryCost;
    const double walk = rounds(products * shape.slices) * (span_bits * (lookups + kSquareCost) + 2);
    return static_cast<double>(ceil_div(bases, shape.pass_bases)) * (grow + fill + walk);
  }
};

}  // namespace

std::size_t Exponents::longest_bytes() const {
  std::size_t longest = 0;
  for (const ExponentRow& row : rows) longest = std::max(longest, row.bytes);
  return longest;
}

CombShape plan_comb(const Ring& ring, const Exponents& exponents, std::size_t threads) {
  const std::size_t bases = exponents.offsets.size();
  const Problem problem{bases, exponents.rows.size(), exponents.longest_bytes(),
                        ring.kernel->lanes * threads};
  CombShape best;
  if (bases == 0 || problem.exponent_bytes == 0) return best;

  double least = std::numeric_limits<double>::infinity();
  const std::size_t entries = kCombTableBytes / (ring.words * sizeof(Limb));
  for (std::size_t width = 1; width <= kMaxCombWidth; ++width) {
    const std::size_t most_teeth = std::min(entries >> width, kMaxTables) * width;
    for (std::size_t teeth = 1; teeth <= std::min(most_teeth, problem.exponent_bytes);
         teeth += 1 + teeth / 16) {
      const std::size_t fitting = most_teeth / teeth;
      CombShape shape{.width = width,
                      .span_bytes = ceil_div(problem.exponent_bytes, teeth),
                      .pass_bases = ceil_div(bases, ceil_div(bases, fitting))};
      // Slices are worth their squarings only to fill the lanes, for a few rounds.
      for (std::size_t rounds = 0; rounds <= 4; ++rounds) {
        shape.slices = std::max<std::size_t>(1, rounds * problem.lanes / problem.products);
        if (const double cost = problem.cost(shape); cost < least) {
          least = cost;
          best = shape;
        }
      }
    }
  }
  return best;
}

}  // namespace octopir::kernels
