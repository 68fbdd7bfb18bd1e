#include "schemes/inspire/server/square.hpp"

#include "base/parallel.hpp"

namespace octopir::inspire {
namespace {

using lwe::Words;
using lwe::WordView;

constexpr u64 kLineWords = 16;

}  // namespace

// The spare line keeps the words of a column in different cache sets.
Square::Square(const lwe::Ring& ring)
    : ring_(ring), pitch_(ring.dimension() + kLineWords), words_(ring.dimension() * pitch_) {}

void Square::transpose() {
  const u64 d = ring_.dimension();
  parallel_for(d / kLineWords, [&](u64 band) {
    const u64 top = band * kLineWords;
    for (u64 left = top; left < d; left += kLineWords) {
      for (u64 r = top; r < top + kLineWords; ++r) {
        for (u64 c = std::max(left, r + 1); c < left + kLineWords; ++c) {
          std::swap(words_[r * pitch_ + c], words_[c * pitch_ + r]);
        }
      }
    }
  });
}

template <class Body>
void Square::each_row(Body body) {
  parallel_parts({0, ring_.dimension()}, [&](Range mine) {
    std::vector<u32> before(ring_.dimension());
    for (u64 i = mine.begin; i < mine.end; ++i) {
      std::ranges::copy(row(i), before.begin());
      body(i, row(i), WordView(before));
    }
  });
}

/// <h, s> is the mean over g of h(x^-g) s(x^g), by the paper's Lemma 1. So a_g at the point z is
/// the sum over c of z^c h_c(z^-g) / d: a transform down each column, and then a permutation.
void Square::aggregate() {
  const u32 one_over_d = ring_.one_over_dimension();
  transpose();
  parallel_for(ring_.dimension(), [&](u64 i) { ring_.forward(row(i)); });
  transpose();
  each_row([&](u64 point, Words after, WordView before) {
    for (u64 i = 0; i < after.size(); ++i) after[i] = before[partner(point, i)];
    ring_.scale(after, after, one_over_d);
  });
  transpose();
}

/// The same steps backwards, with the h_c turned into coefficients on the way.
void Square::tabulate() {
  transpose();
  each_row([&](u64 point, Words after, WordView before) {
    for (u64 i = 0; i < after.size(); ++i) after[partner(point, i)] = before[i];
    ring_.scale(after, after, static_cast<u32>(ring_.dimension()));
    ring_.inverse(after);
  });
  transpose();
  parallel_for(ring_.dimension(), [&](u64 i) { ring_.inverse(row(i)); });
}

}  // namespace octopir::inspire
