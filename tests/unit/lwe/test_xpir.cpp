// xpir against the schoolbook and against its analysis. Secrets cannot be seeded, so each
// statistical tolerance here is seven or more deviations of its estimate.
#include "kernels/spectra/probe.hpp"
#include "schemes/transform.hpp"
#include "schemes/xpir/rounding.hpp"
#include "schemes/xpir/xpir.hpp"
#include "tests/unit/lwe/fixture.hpp"

namespace octopir::lwe {
namespace {

using xpir::Geometry;
using xpir::kDimension;

const Options kOneBlockARow{{"blocks_per_row", 1}};

Profile xpir_profile(Blocks blocks, const Options& options = {}) {
  return xpir_type().describe(blocks, settings_of(options));
}

Bytes spectra_of(const Served& served, Range held) {
  const auto server = make_server(served.scheme.profile);
  const auto& form = as<const HasTransform>(*server);
  const Range source = form.source_of(held);
  Bytes spectra(held.size());
  form.transform(held.begin, ByteView(served.payload).subspan(source.begin, source.size()),
                 spectra);
  return spectra;
}

TEST(Xpir, EveryKernelMatchesItsReference) {
  for (const kernels::Check& check : kernels::spectra_probe().check()) {
    EXPECT_EQ(check.failure, "") << check.variant;
    EXPECT_TRUE(check.cases > 0 || check.variant != "spectra_portable");
  }
}

TEST(Xpir, RoundedCoefficientsAreTheNearestAndLieEndToEnd) {
  const Polynomial residues = public_polynomial(Ring(kDimension), "test", 0);
  for (const u64 bits : {9, 16, 17, 24}) {
    Bytes bytes(xpir::rounded_bytes(bits));
    xpir::write_rounded(residues, bits, bytes);
    Polynomial values(kDimension);
    xpir::read_rounded(bytes, bits, values);
    for (u64 k = 0; k < kDimension; ++k) {
      u32 value = 0;
      for (u64 b = 0, at = k * bits; b < bits; ++b, ++at)
        value |= (bytes[at / 8] >> at % 8 & 1U) << b;
      ASSERT_EQ(values[k], value);
      ASSERT_EQ(value,
                std::llround(std::ldexp(residues[k], static_cast<int>(bits)) / kQ) % (1 << bits));
    }
  }
}

TEST(Xpir, TheHintIsTheSchoolbooksProduct) {
  const Served served(xpir_type(), test::seeded_bytes(1, 3 * 40), 40, kOneBlockARow);
  const Ring ring(kDimension);
  Polynomial sum(kDimension);
  for (u64 i = 0; i < 3; ++i) {
    const Polynomial mask = public_polynomial(ring, "xpir", i);
    for (u64 k = 0; k < 40; ++k) {
      add_term(sum, residue_of(static_cast<std::int8_t>(served.payload[40 * i + k])), k, mask);
    }
  }
  Bytes expected(served.hint.size());
  xpir::write_rounded(sum, geometry_of<Geometry>(served.scheme.profile).hint_bits, expected);
  EXPECT_TRUE(served.hint == expected);
}

TEST(Xpir, AnyPartOfTheSpectraCanBeMadeAlone) {
  const Served served(xpir_type(), test::seeded_bytes(2, 3 * 5000), 5000, kOneBlockARow);
  const Bytes all = spectra_of(served, {0, served.scheme.profile.stages[0].input_bytes()});
  ASSERT_EQ(all.size(), 3 * 3 * xpir::kSpectrumBytes);
  for (const Range part :
       {Range{1, 2}, Range{8191, 8193}, Range{20'000, 49'152}, Range{24'576, all.size()}}) {
    EXPECT_TRUE(spectra_of(served, part) == copy_of(ByteView(all).subspan(part.begin, part.size())))
        << part.begin;
  }
}

TEST(Xpir, AReplyCarriesItsWholeRow) {
  const Served served(xpir_type(), test::seeded_bytes(3, 7 * 900), 900, {{"blocks_per_row", 3}});
  for (u64 index = 0; index < 7; ++index) {
    const Request request = served.query(index);
    const std::optional<Reply> replies[]{served.answer(request)};
    const Decoded decoded = served.scheme.client->decode({&index, 1}, request.secret, replies);
    EXPECT_TRUE(decoded.blocks.at(0) == served.block(index));
    Bytes row = copy_of(ByteView(served.payload).subspan(index / 3 * 2700));
    row.resize(2700);
    EXPECT_EQ(decoded.carried.at(0).first_block, index / 3 * 3);
    EXPECT_TRUE(decoded.carried.at(0).bytes == row);
  }
}

/// Of the sums before the reply rounds them, on the bytes that make the most noise.
Spread noise_of(const Served& served) {
  const Profile& profile = served.scheme.profile;
  const Request request = served.query(1);
  const Range rows{0, served.blocks.count};
  const auto server = make_server(profile);
  const auto evaluation = server->begin(request.queries, rows);
  evaluation->scan({rows, spectra_of(served, {0, profile.stages[0].input_bytes()})});
  Bytes sums = evaluation->finish_scan().front();

  const Ring ring(kDimension);
  const Bytes block = served.block(1);
  Spread spread;
  for (u64 k = 0; k < block.size(); ++k) {
    if (k % kDimension == 0) ring.inverse(words_of(sums).subspan(k, kDimension));
    spread.add(scaled(words_in(sums)[k]) - get_rounded(request.secret.reveal().subspan(2 * k)) -
               (u32{block[k]} << 24));
  }
  EXPECT_TRUE(served.decode(1, request.secret, served.answer(request)) == block);
  return spread;
}

TEST(Xpir, TheNoiseIsAsAnalysed) {
  // With few rows the hint's rounding makes the noise, and with many the errors do.
  for (const Blocks blocks : {Blocks{2, 16 * kDimension}, Blocks{1000, 4 * kDimension}}) {
    Bytes payload = extreme_bytes(blocks.total_bytes());
    for (u8& byte : payload) byte ^= 0x80;  // -128 and 127
    const Served served(xpir_type(), payload, blocks.bytes, kOneBlockARow);
    const auto& geometry = geometry_of<Geometry>(served.scheme.profile);
    const Spread spread = noise_of(served);

    // The bound takes every rounding to be the largest, and a uniform one has a third of its
    // square.
    const double step = std::ldexp(kQ, -static_cast<int>(geometry.hint_bits));
    const double expected =
        2048 * (real(blocks.count) * 3.2 * 3.2 * 127.5 * 127.5 + step * step / 18);
    EXPECT_NEAR(spread.variance() / expected, 1, 0.15) << blocks.count;
    EXPECT_LE(expected, geometry.noise_variance());
    EXPECT_NEAR(spread.mean(), 0, 7 * std::sqrt(expected / spread.count));
    EXPECT_NEAR(spread.kurtosis(), 3, 0.5);
  }
}

TEST(Xpir, EveryGeometryFailsWithAProbabilityUnder2ToTheMinus40) {
  for (const u64 count : {1, 2, 64, 256, 1000, 1900, 100'000}) {
    for (const u64 bytes : {u64{1}, u64{4096}, kMiB, 4 * kMiB}) {
      const Geometry g = geometry_of<Geometry>(xpir_profile({count, bytes}));
      const double rounding = kQ / std::exp2(real(g.hint_bits + 1)) + 0.5;
      const double variance = 2048 * (real(g.rows) * 409.6 * 409.6 + rounding * rounding * 2 / 3);
      const double margin = kQ * (0x1p-9 - std::exp2(-real(g.reply_bits + 1)) - 0x1p-17) - 2;
      EXPECT_LT(2 * real(g.row_bytes()) * std::exp(-margin * margin / (2 * variance)), 0x1p-40)
          << count << " of " << bytes;
      EXPECT_GE(g.rows * g.blocks_per_row, count);
    }
  }
}

TEST(Xpir, LongRecordsCostLittleTrafficAndFourTimesTheirMemory) {
  const Blocks blocks{64, 4 * kMiB};
  const Profile profile = xpir_profile(blocks);
  EXPECT_EQ(profile.query_bytes, 64 * 8 * kKiB);
  EXPECT_EQ(profile.reply_bytes + profile.hint_bytes, blocks.bytes * 27 / 8);
  EXPECT_EQ(profile.stages[0].input_bytes(), 4 * blocks.total_bytes());
}

TEST(Xpir, WhatItCannotServeIsRefusedWithARemedy) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal_of([] {
                xpir_profile({3000, kMiB}, kOneBlockARow);
              }),
              HasSubstr("too many rows; try 3"));
  EXPECT_THAT(refusal_of([] {
                xpir_profile({3000, kMiB}, {{"blocks_per_row", 300}});
              }),
              HasSubstr("too long a row"));
  EXPECT_THAT(refusal_of([] { xpir_profile({2, kGiB}); }), HasSubstr("split the database"));
}

}  // namespace
}  // namespace octopir::lwe
