// Many products of powers of the same bases, by the comb of Lim and Lee.
//
// Each exponent is cut into spans. The span at bit t belongs to base^(2^t), which is a tooth of the
// comb. A table holds the products of all subsets of `width` teeth, so that one multiplication
// serves one bit of each of their spans. All the products share the tables.
//
// The time and the addresses depend on the exponents: this is for public data.
#pragma once

#include "kernels/montgomery/montgomery.hpp"

namespace octopir::kernels {

/// The exponents of one product: little-endian, and all of one length.
struct ExponentRow {
  const std::uint8_t* first = nullptr;
  std::size_t bytes = 0;
};

/// Product i raises base j to the exponent at rows[i].first + offsets[j].
struct Exponents {
  std::span<const ExponentRow> rows;
  std::span<const std::size_t> offsets;

  std::size_t longest_bytes() const;
};

struct CombShape {
  std::size_t width = 1;       ///< teeth to a table, at most kMaxCombWidth
  std::size_t span_bytes = 1;  ///< of an exponent, for each tooth
  std::size_t pass_bases = 1;  ///< bases whose tables are held at one time
  std::size_t slices = 1;      ///< lanes that share one product, each with some of the tables
};

inline constexpr std::size_t kMaxCombWidth = 16;
inline constexpr std::size_t kCombTableBytes = std::size_t{16} << 20;

/// The shape that takes the least time on `threads`, with tables of at most kCombTableBytes.
CombShape plan_comb(const Ring& ring, const Exponents& exponents, std::size_t threads);

/// Writes an element for each row of exponents: the product of the bases' powers. It runs on all
/// OpenMP threads. The shape changes an element's digits, but not its value.
void comb(const Ring& ring, const Limb* bases, const Exponents& exponents, const CombShape& shape,
          Limb* products);

/// The twin: square and multiply, one bit at a time.
void comb_reference(const Ring& ring, const Limb* bases, const Exponents& exponents,
                    Limb* products);

}  // namespace octopir::kernels
