#include "schemes/dj/work.hpp"

#include <cmath>
#include <limits>

#include "kernels/comb/comb.hpp"

namespace octopir::dj {
namespace {

// In nanoseconds of one core, for a modulus of 1,024 bits.
constexpr double kDigitProduct = 90;  ///< in one lane
constexpr double kGmpProduct = 330;   ///< with its reduction
constexpr double kPrime = 4e6;        ///< the mean of a random search

// In products.
constexpr double kSquare = 0.75;
constexpr double kTableEntry = 1.5;

/// Fewer independent products than this leave lanes idle.
constexpr double kLanes = kernels::kMaxLanes;

double in_lanes(double count) { return std::ceil(count / kLanes) * kLanes; }

/// Products of powers of the same bases.
struct Powers {
  double bases = 0;
  double products = 0;
  double bits = 0;  ///< of an exponent
};

/// The multiplications of the best comb whose tables hold `entries` at a time.
double comb_products(Powers powers, double entries) {
  double least = std::numeric_limits<double>::infinity();
  for (int width = 1; std::exp2(width) <= entries; ++width) {
    for (int halvings = 0; std::exp2(halvings) <= std::max(powers.bits / 8, 1.0); ++halvings) {
      const double span = powers.bits / std::exp2(halvings);
      const double tables = std::ceil(powers.bases * std::exp2(halvings) / width);
      const double passes = std::ceil(tables / std::min(entries / std::exp2(width), 256.0));
      const double grow = in_lanes(powers.bases) * (powers.bits - span) * kSquare;
      const double fill = tables * std::exp2(width) * kTableEntry;
      const double walk =
          span * (powers.products * tables + std::max(powers.products, kLanes) * passes * kSquare);
      least = std::min(least, grow + fill + walk);
    }
  }
  return least;
}

class LevelWork {
 public:
  LevelWork(const Tree& tree, const Level& level)
      : tree_(tree),
        level_(level),
        powers_{real(level.selectors()), real(level.nodes) * real(tree.items.chunks),
                8 * real(level.collapses ? tree.items.chunk_bytes : level.child_bytes)},
        product_(real((level.s + 1) * (level.s + 4)) / 2 * kDigitProduct *
                 std::pow(real(tree.modulus_bytes) / 128, 2)),
        gmp_product_(kGmpProduct * std::pow(real(level.node_bytes) / 128, 1.8)) {}

  void add_to(Work& work) const {
    work.query += in_lanes(powers_.bases) * secret_powers();
    work.decode += std::max(real(tree_.items.chunks), kLanes / 2) * secret_powers();
    // Checking the selectors. Where a query is cut, a rank has only its own of the collapse's.
    const bool cut = level_.collapses && tree_.selectors().bits > 0;
    (cut ? work.scan : work.repeated) += powers_.bases * gmp_product_ / 2;
    tree_.method == Method::tuned ? add_tuned(work) : add_paper(work);
  }

 private:
  /// Two exponentiations, each with half the bits of N and a quarter of the product.
  double secret_powers() const { return 1.25 * 8 * real(tree_.modulus_bytes) * product_ / 4; }

  void add_tuned(Work& work) const {
    // An entry spreads about 28 bits over each word.
    const double entries = real(kernels::kCombTableBytes) / (real(level_.node_bytes) * 64 / 28);
    const double rungs = real(level_.rungs());
    const Powers cut{powers_.bases * rungs, powers_.products, powers_.bits / rungs};
    const double chain = in_lanes(powers_.bases) * kSquare;
    const double ladder = chain * (powers_.bits - cut.bits);
    const double comb = comb_products(cut, entries);

    // Ranks split the bases of a collapse or a shared level. Elsewhere each needs its own teeth.
    const double teeth = level_.collapses || level_.shared ? 0 : std::min(comb, chain * cut.bits);
    const double conversions = 2 * (cut.bases + cut.products) * gmp_product_;
    work.repeated += (ladder + teeth) * product_;
    work.scan += (comb - teeth) * product_ + conversions;
  }

  void add_paper(Work& work) const {
    const double factors = powers_.bases + (level_.collapses ? 0 : 2);
    work.scan += powers_.products * factors * powers_.bits * gmp_product_;
  }

  const Tree& tree_;
  const Level& level_;
  Powers powers_;
  double product_;  ///< modulo N^(s+1), in one lane
  double gmp_product_;
};

}  // namespace

Work work_of(const Tree& tree) {
  Work work{.query = 2 * kPrime * std::pow(real(tree.modulus_bytes) / 128, 3.3)};
  for (const Level& level : tree.levels) LevelWork(tree, level).add_to(work);
  return work;
}

}  // namespace octopir::dj
