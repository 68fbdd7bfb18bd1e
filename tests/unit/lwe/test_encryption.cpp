// What simplepir and inspire share. Secrets cannot be seeded, so each statistical tolerance here is
// seven or more deviations of its estimate.
#include "schemes/lwe/key.hpp"
#include "schemes/lwe/sampler.hpp"
#include "schemes/lwe/server/hint.hpp"
#include "schemes/simplepir/simplepir.hpp"
#include "tests/unit/lwe/fixture.hpp"

namespace octopir::lwe {
namespace {

using testing::ElementsAre;

std::map<std::int32_t, double> counts_of(WordView residues) {
  std::map<std::int32_t, double> counts;
  for (const u32 residue : residues) counts[static_cast<std::int32_t>(centred(residue))] += 1;
  return counts;
}

/// Row r of the public matrix, by its definition.
Polynomial matrix_row(const Ring& ring, u64 r) {
  Polynomial row(ring.dimension());
  add_term(row, 1, r % row.size(), public_polynomial(ring, kMatrix, r / row.size()));
  return row;
}

Bytes hint_spectra(const Grid& grid, ByteView payload, u64 tile_rows) {
  HintSums sums(grid, simplepir::kFootprint, {{0, grid.rows}, {0, grid.columns}});
  for (u64 first = 0; first < grid.rows; first += tile_rows) {
    const Range rows{first, std::min(first + tile_rows, grid.rows)};
    sums.scan({rows, payload.subspan(first * grid.columns, rows.size() * grid.columns)});
  }
  return sums.finish_scan().front();
}

TEST(Sampler, ErrorsFollowTheDiscreteGaussian) {
  Polynomial errors(400'000);
  const u32 sum = sample_errors(errors);
  Spread spread;
  for (const u32 error : errors) spread.add(centred(error));
  EXPECT_EQ(static_cast<std::int32_t>(sum), spread.sum);
  EXPECT_NEAR(std::sqrt(spread.variance()), 3.2, 0.03);
  auto counts = counts_of(errors);
  for (std::int32_t k = -10; k <= 10; ++k) {
    const double expected = spread.count * std::exp(-k * k / 20.48) / (3.2 * std::sqrt(2 * M_PI));
    EXPECT_NEAR(counts[k], expected, 7 * std::sqrt(expected)) << k;
  }
}

TEST(Sampler, KeysAreUniformlyTernary) {
  Polynomial key(90'000);
  sample_ternary(key);
  const auto third = [](int value) { return testing::Pair(value, testing::DoubleNear(30e3, 1e3)); };
  EXPECT_THAT(counts_of(key), ElementsAre(third(-1), third(0), third(1)));
}

// The words are those of `openssl enc -aes-128-ctr`, with the key that Ring::expand describes.
TEST(Ring, ThePublicPolynomialsNeverChange) {
  const auto first_words = [](std::string_view use, u64 index) {
    Polynomial words(3);
    Ring(2048).expand(words, use, index);
    return words;
  };
  EXPECT_THAT(first_words("matrix", 0), ElementsAre(2864650919, 2963022131, 3069525384));
  EXPECT_THAT(first_words("matrix", 7), ElementsAre(1800427582, 3297572286, 3182040629));
  EXPECT_THAT(first_words("turn", 2), ElementsAre(2782245523, 4159056938, 187295231));
}

TEST(Ring, AWordGivesItsResidueBack) {
  for (const u32 residue : {0U, 1U, 174'777U, kQ / 2, kQ / 2 + 1, kQ - 1}) {
    EXPECT_EQ(unscaled(scaled(residue)), residue);
  }
  EXPECT_LT(unscaled(~0U), kQ);
}

TEST(Key, ASelectionIsTheMatrixTimesTheKeyWithErrorsOfTheStatedDeviation) {
  const Ring ring(256);
  const Key key(ring);
  const u64 wanted = 300;
  Polynomial query(3000);
  const u32 centre = key.select(query, wanted);
  Spread errors;
  for (u64 r = 0; r < query.size(); ++r) {
    const u64 mask = inner_product(matrix_row(ring, r), key.coefficients());
    const u64 message = r == wanted ? kQ / 256 : 0;
    errors.add(centred(static_cast<u32>((2 * u64{kQ} + unscaled(query[r]) - mask - message) % kQ)));
  }
  EXPECT_NEAR(std::sqrt(errors.variance()), 3.2, 0.3);
  EXPECT_EQ(static_cast<std::int32_t>(centre), 128 * errors.sum);
}

TEST(Hint, IsTheDatabaseTimesTheMatrixHoweverItIsTiled) {
  const Grid grid{.block_bytes = 67, .dimension = 256, .rows = 600, .columns = 67, .pieces = 1};
  const Ring ring(grid.dimension);
  const Bytes payload = test::seeded_bytes(2, grid.rows * grid.columns);
  const Bytes spectra = hint_spectra(grid, payload, grid.rows);
  EXPECT_TRUE(spectra == hint_spectra(grid, payload, 7));
  for (const u64 c : {0, 3, 64, 66}) {
    Polynomial expected(grid.dimension);
    for (u64 r = 0; r < grid.rows; ++r) {
      add_term(expected, payload[r * grid.columns + c], 0, matrix_row(ring, r));
    }
    EXPECT_EQ(coefficients_of(ring, words_in(spectra).subspan(c * 256, 256)), expected) << c;
  }
}

TEST(Scan, TheWorstDatabaseMakesTheNoiseOfTheAnalysis) {
  const Grid grid{.block_bytes = 1, .dimension = 256, .rows = 2048, .columns = 512, .pieces = 1};
  const Ring ring(grid.dimension);
  const Bytes payload = extreme_bytes(grid.rows * grid.columns);
  Bytes hint = hint_spectra(grid, payload, grid.rows);
  const auto column = [&](u64 c) { return words_of(hint).subspan(c * 256, 256); };
  for (u64 c = 0; c < grid.columns; ++c) ring.inverse(column(c));

  Spread noise;
  for (u64 wanted = 0; wanted < 16; ++wanted) {
    const Key key(ring);
    Polynomial query(grid.rows);
    const u32 centre = key.select(query, wanted);
    for (u64 c = 0; c < grid.columns; ++c) {
      u32 word = 0;
      for (u64 r = 0; r < grid.rows; ++r) word += query[r] * payload[r * grid.columns + c];
      noise.add(word - scaled(inner_product(column(c), key.coefficients())) - centre -
                (u32{payload[wanted * grid.columns + c]} << 24));
    }
  }
  EXPECT_NEAR(noise.variance() / (2048 * row_variance()), 0.98, 0.13);
}

}  // namespace
}  // namespace octopir::lwe
