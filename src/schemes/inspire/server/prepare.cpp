#include "schemes/inspire/server/prepare.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/server/square.hpp"

namespace octopir::inspire {
namespace {

using lwe::Ring;
using lwe::Words;
using lwe::WordView;
using Digits = std::array<Words, kDigits>;

/// The offline half of the paper's CollapseOne.
class Switcher {
 public:
  Switcher(const Ring& ring, const Switch& which)
      : ring_(ring), masks_(kDigits * ring.dimension()), scratch_(ring.dimension()) {
    for (u64 j = 0; j < kDigits; ++j) ring.expand(mask(j), which.use, j);
  }

  /// Moves the term `from` into `to`, by the switch's image under x -> x^power, and leaves the
  /// spectra of its digits. `from` is used up.
  void collapse(Words from, Words to, u64 power, const Digits& digits) {
    ring_.inverse(from);
    for (u64 i = 0; i < from.size(); ++i) {
      const auto small = digits_of(from[i]);
      for (u64 j = 0; j < kDigits; ++j) digits[j][i] = lwe::residue_of(small[j]);
    }
    for (u64 j = 0; j < kDigits; ++j) {
      ring_.forward(digits[j]);
      ring_.substitute(scratch_, mask(j), power);
      ring_.multiply_add(to, digits[j], scratch_);
    }
  }

 private:
  Words mask(u64 j) { return Words(masks_).subspan(j * ring_.dimension(), ring_.dimension()); }

  const Ring& ring_;
  std::vector<u32> masks_;
  std::vector<u32> scratch_;
};

/// The paper's CollapseHalf: folds the terms for the powers `sign` x 5^k into that for `sign`,
/// which it returns. The terms are in the first square. Each square's row for a power then has one
/// digit's multiplier of y(x^power).
std::vector<u32> collapse_half(const Ring& ring, std::span<Square> squares, u64 sign) {
  std::vector<u64> powers{sign};
  while (powers.size() < ring.dimension() / 2) powers.push_back(powers.back() * kTurn.power);

  const auto take = [&](u64 power, std::vector<u32>& term) {
    const Words row = squares.front().row_for(power);
    term.assign(row.begin(), row.end());
    std::ranges::fill(row, 0);
  };
  Switcher switcher(ring, kTurn);
  std::vector<u32> from;
  std::vector<u32> to;
  take(powers.back(), from);
  for (u64 k = powers.size() - 1; k-- > 0; std::swap(from, to)) {
    take(powers[k], to);
    Digits digits;
    for (u64 j = 0; j < kDigits; ++j) digits[j] = squares[j].row_for(powers[k]);
    switcher.collapse(from, to, powers[k], digits);
  }
  return from;
}

/// An entry is a signed sum of d - 2 digits. 16 bits hold 13 of its deviations.
void store_entries(Square& square, u64 d, ByteSpan entries) {
  parallel_for(d, [&](u64 i) {
    const WordView row = square.row(i);
    u8* const to = &entries[2 * i * d];
    u32 all_bits = 0;
    for (u64 c = 0; c < row.size(); ++c) {
      const u32 entry = row[c] - (row[c] >> 31) * lwe::kQ + PreparedRing::kEntryOffset;
      to[2 * c] = static_cast<u8>(entry);
      to[2 * c + 1] = static_cast<u8>(entry >> 8);
      all_bits |= entry;
    }
    expect_short_entries(all_bits);
  });
}

}  // namespace

void expect_short_entries(u32 all_bits) {
  if (all_bits >> 16 == 0) return;
  fail(Status::bad_input,
       "inspire cannot pack this database, whose bytes were fitted to the public matrix; "
       "choose another scheme.row_bytes");
}

void prepare(const Ring& ring, WordView hint, ByteSpan prepared) {
  const u64 d = ring.dimension();
  const PreparedRing shape{d};
  std::vector<Square> squares;
  while (squares.size() < kDigits) squares.emplace_back(ring);
  for (u64 c = 0; c < d; ++c) std::ranges::copy(hint.subspan(c * d, d), squares[0].row(c).begin());
  squares[0].aggregate();

  std::array<std::vector<u32>, 2> halves;
  parallel_for(2,
               [&](u64 h) { halves[h] = collapse_half(ring, squares, h == 0 ? 1 : kFlip.power); });

  const Words tail = lwe::words_of(prepared.subspan(shape.matrix_bytes()));
  Digits digits;
  for (u64 j = 0; j < kDigits; ++j) digits[j] = tail.subspan(j * d, d);
  Switcher(ring, kFlip).collapse(halves[1], halves[0], 1, digits);
  ring.inverse(halves[0]);
  for (u64 c = 0; c < d; ++c) {
    tail[kDigits * d + c] = lwe::scaled(halves[0][c], kMaskBits) << kBodyBits;
  }

  for (u64 j = 0; j < kDigits; ++j) {
    squares[j].tabulate();
    store_entries(squares[j], d, prepared.subspan(2 * j * d * d));
  }
}

}  // namespace octopir::inspire
