// What the comb and the subset products are both made of: tables of the products of all subsets of
// some elements, and the means to index them by bits.
#pragma once

#include <algorithm>

#include "kernels/comb/comb.hpp"

namespace octopir::kernels::tables {

/// A table's entry, in multiplications of a bundle: it is also stored, often to a fresh page.
inline constexpr double kEntryCost = 1.5;

constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

using IndexWords = std::array<std::uint64_t, kMaxCombWidth>;

/// Transposes four 16 x 16 bit matrices side by side: bit 16f + t of word i becomes bit 16f + i of
/// word t. One word for each tooth thus becomes 64 indices into their table.
inline void transpose_bits(IndexWords& words) {
  std::uint64_t mask = 0x00FF00FF00FF00FF;
#pragma GCC unroll 4
  for (std::size_t step = 8; step > 0; step /= 2, mask ^= mask << step) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < words.size(); ++i) {
      if ((i & step) != 0) continue;
      const std::uint64_t swapped = (words[i] >> step ^ words[i + step]) & mask;
      words[i + step] ^= swapped;
      words[i] ^= swapped << step;
    }
  }
}

/// The index that `bit` of each tooth's word made.
inline std::size_t index_of(const IndexWords& transposed, std::size_t bit) {
  return static_cast<std::uint16_t>(transposed[bit % 16] >> (bit / 16 * 16));
}

struct Product {
  const Limb* a;
  const Limb* b;
  Limb* out;
};

/// Collective over the OpenMP team, each thread with a bundle of its own. The lanes after the last
/// item repeat it, and store the same result again.
template <class Describe>
void multiply_all(std::size_t count, std::size_t lanes, Bundle& bundle, Describe product_of) {
#pragma omp for schedule(guided)
  for (std::size_t first = 0; first < count; first += lanes) {
    LaneSources a{};
    LaneSources b{};
    LaneTargets out{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Product product = product_of(std::min(first + lane, count - 1));
      a[lane] = product.a;
      b[lane] = product.b;
      out[lane] = product.out;
    }
    bundle.load(a);
    bundle.multiply(b);
    bundle.store(out);
  }
}

/// Room for `teeth` elements, `width` to a table, and for the products of each table's subsets.
class Tables {
 public:
  Tables(const Ring& ring, std::size_t width, std::size_t teeth)
      : ring_(ring),
        width_(width),
        entries_(allocate_limbs((ceil_div(teeth, width) << width) * ring.words)) {}

  /// The entry of its table with one bit set.
  Limb* tooth(std::size_t t) const { return entry(t / width_, std::size_t{1} << t % width_); }

  const Limb* product(std::size_t table, std::size_t subset) const {
    return subset == 0 ? ring_.one : entry(table, subset);
  }

  /// Collective. Each of the first `teeth` doubles its table, of which the last may lack some.
  void fill(std::size_t teeth, Bundle& bundle) const {
    for (std::size_t bit = 1; bit < std::min(width_, teeth); ++bit) {
      const std::size_t top = std::size_t{1} << bit;
      const std::size_t count = ceil_div(teeth - bit, width_) * (top - 1);
      multiply_all(count, ring_.kernel->lanes, bundle, [&](std::size_t i) {
        const std::size_t table = i / (top - 1);
        const std::size_t index = i % (top - 1) + 1;
        return Product{entry(table, index), entry(table, top), entry(table, top + index)};
      });
    }
  }

 private:
  Limb* entry(std::size_t table, std::size_t index) const {
    return entries_.get() + ((table << width_) + index) * ring_.words;
  }

  const Ring& ring_;
  std::size_t width_;
  Limbs entries_;
};

/// Squares and multiplies a bundle that starts at 1. It runs one multiplication behind its caller,
/// so that the next factors come from memory while it works on the last.
class Horner {
 public:
  Horner(const Ring& ring, Bundle& bundle) : ring_(ring), bundle_(bundle) {}

  void square() { ++squarings_; }

  void multiply(const LaneSources& factors) {
    for (std::size_t lane = 0; lane < ring_.kernel->lanes; ++lane) {
      for (std::size_t word = 0; word < ring_.words; word += kLineWords)
        __builtin_prefetch(factors[lane] + word, 0, 2);
    }
    if (waiting_[0] != nullptr) finish();
    waiting_ = factors;
    squarings_ = 0;
  }

  void finish() {
    started_ ? bundle_.multiply(waiting_) : bundle_.load(waiting_);
    started_ = true;
    bundle_.square(squarings_);
  }

 private:
  static constexpr std::size_t kLineWords = 8;

  const Ring& ring_;
  Bundle& bundle_;
  LaneSources waiting_{};
  std::size_t squarings_ = 0;  ///< that follow the waiting factors
  bool started_ = false;
};

}  // namespace octopir::kernels::tables
