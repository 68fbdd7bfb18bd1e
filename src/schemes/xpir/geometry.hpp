// How xpir sees the database: rows of whole blocks, each cut into polynomials of a byte a
// coefficient. Also how many bits of a coefficient its messages keep, which the noise decides.
#pragma once

#include <optional>

#include "base/range.hpp"
#include "schemes/lwe/ring.hpp"
#include "schemes/profile.hpp"

namespace octopir::xpir {

inline constexpr u64 kDimension = lwe::kSecureDimension;
inline constexpr u64 kSpectrumBytes = 4 * kDimension;

/// The `use` of Ring::expand for a(i).
inline constexpr std::string_view kMasks = "xpir";

/// The hint and the reply come to over three times this.
inline constexpr u64 kMaxRowBytes = 256 * kMiB;

/// Past this, the errors alone make too much noise.
inline constexpr u64 kMaxRows = 2400;

struct Geometry {
  u64 block_bytes = 0;
  u64 blocks_per_row = 0;
  u64 rows = 0;
  u64 hint_bits = 0;
  u64 reply_bits = 0;

  u64 row_bytes() const { return blocks_per_row * block_bytes; }
  u64 polynomials() const { return ceil_div(row_bytes(), kDimension); }  ///< of a row

  u64 query_bytes() const { return rows * kSpectrumBytes; }
  u64 hint_bytes() const { return polynomials() * kDimension * hint_bits / 8; }
  u64 reply_bytes() const { return polynomials() * kDimension * reply_bits / 8; }

  /// A coefficient's noise is sub-Gaussian with this variance, whatever the database holds.
  double noise_variance() const;

  /// A byte decodes while its noise stays within this.
  double noise_margin() const;

  /// A bound on the probability that any byte of a row decodes wrongly, as a power of two.
  double failure_exponent() const;
};

/// With the fewest bits that keep a failure under 2^-40, if any do and the rows are not too long.
std::optional<Geometry> geometry_for(Blocks blocks, u64 blocks_per_row);

/// The one whose query, reply and hint are the smallest together.
std::optional<Geometry> lightest_geometry(Blocks blocks);

}  // namespace octopir::xpir
