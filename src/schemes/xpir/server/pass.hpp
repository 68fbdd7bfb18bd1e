// What a pass over the database is on any device. An answer and the set-up are the same pass: the
// one with the queries for factors, and the other with the public masks.
#pragma once

#include "kernels/spectra/spectra.hpp"
#include "schemes/server.hpp"
#include "schemes/xpir/geometry.hpp"

namespace octopir::xpir {

static_assert(kernels::kSpectrumPrime == lwe::kQ && kernels::kSpectrumWords == kDimension);

/// What one rank has of a pass.
struct Operands {
  Share share;
  std::span<const Query> batch;  ///< empty for the set-up
  u64 first_row = 0;             ///< whose spectrum each query starts with
};

inline Share whole_rows(const Geometry& geometry, Range rows) {
  return {rows, {0, geometry.polynomials() * kSpectrumBytes}};
}

/// The first stage's factors, and the exchange after it. Any bytes are a valid query.
class Pass : public HasCustomExchange {
 public:
  /// The ring outlives the pass.
  Pass(const Geometry& geometry, const lwe::Ring& ring, const Operands& operands);

  void combine(u64 stage, u64 query, ByteView from, ByteSpan into) const override;

 protected:
  u64 vectors() const { return std::max<u64>(operands_.batch.size(), 1); }
  u64 columns() const { return operands_.share.columns.size() / kSpectrumBytes; }
  const lwe::Ring& ring() const { return ring_; }

  /// That the second stage keeps of each coefficient.
  u64 bits() const { return operands_.batch.empty() ? geometry_.hint_bits : geometry_.reply_bits; }

  /// Those of one vector, from `row` on.
  const u32* factors(u64 vector, u64 row) const;

 private:
  Geometry geometry_;
  const lwe::Ring& ring_;
  Operands operands_;
  std::vector<u32> masks_;  ///< of the rows, in a set-up
};

}  // namespace octopir::xpir
