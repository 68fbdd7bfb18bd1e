#include "schemes/xpir/geometry.hpp"

#include <numbers>

#include "schemes/lwe/sampler.hpp"

namespace octopir::xpir {
namespace {

/// The spare bit is for the sampler's rounding of its probabilities.
constexpr double kFailureExponent = -41;

// With fewer bits nothing decodes, and more would leave the noise as it is.
constexpr Range kHintBits{16, 25};
constexpr Range kReplyBits{9, 17};

/// The most that rounding a word to `bits` moves it.
constexpr double rounding_error(u64 bits) { return real(u64{1} << (31 - bits)) + 1; }

}  // namespace

/// The noise is the sum of e(i) m(i, j) over the rows, and of s times what rounding took off A(j).
/// Only e and s are random, and each of their coefficients has a factor of a known greatest size.
double Geometry::noise_variance() const {
  const double error = 128 * lwe::kErrorDeviation;
  const double rounding = rounding_error(hint_bits);
  return real(kDimension) *
         (real(rows) * error * error + lwe::kSecretVariance * rounding * rounding);
}

/// Half of a byte's step, less the roundings of the reply and of the secret, and a little for Q not
/// being 2^32.
double Geometry::noise_margin() const {
  return 0x1p23 - rounding_error(reply_bits) - rounding_error(16) - 256;
}

/// Noise of variance v passes t with a probability of at most 2 exp(-t^2 / 2v).
double Geometry::failure_exponent() const {
  const double margin = noise_margin();
  return 1 + real(static_cast<u64>(std::bit_width(row_bytes()))) -
         margin * margin / (2 * std::numbers::ln2 * noise_variance());
}

std::optional<Geometry> geometry_for(Blocks blocks, u64 blocks_per_row) {
  const u64 rows = ceil_div(blocks.count, blocks_per_row);
  if (blocks_per_row > kMaxRowBytes / blocks.bytes || rows > kMaxRows) return std::nullopt;
  std::optional<Geometry> best;
  for (u64 reply_bits = kReplyBits.begin; reply_bits < kReplyBits.end; ++reply_bits) {
    for (u64 hint_bits = kHintBits.begin; hint_bits < kHintBits.end; ++hint_bits) {
      if (best && hint_bits + reply_bits >= best->hint_bits + best->reply_bits) break;
      const Geometry geometry{blocks.bytes, blocks_per_row, rows, hint_bits, reply_bits};
      if (geometry.failure_exponent() <= kFailureExponent) best = geometry;
    }
  }
  return best;
}

std::optional<Geometry> lightest_geometry(Blocks blocks) {
  const auto traffic = [](const Geometry& g) {
    return g.query_bytes() + g.reply_bytes() + g.hint_bytes();
  };
  std::optional<Geometry> best;
  for (u64 rows = 1; rows <= std::min(blocks.count, kMaxRows); ++rows) {
    if (best && rows * kSpectrumBytes >= traffic(*best)) break;
    const std::optional<Geometry> geometry = geometry_for(blocks, ceil_div(blocks.count, rows));
    if (geometry && (!best || traffic(*geometry) < traffic(*best))) best = geometry;
  }
  return best;
}

}  // namespace octopir::xpir
