// What a pass over the database is on any device. An answer and the set-up are the same pass: the
// one with the queries for factors, and the other with the public masks.
#pragma once

#include "kernels/spectra/spectra.hpp"
#include "schemes/server.hpp"
#include "schemes/xpir/geometry.hpp"

namespace octopir::xpir {

static_assert(kernels::kSpectrumPrime == lwe::kQ && kernels::kSpectrumWords == kDimension);

/// The first stage's factors, and all that follows that stage. Any bytes are a valid query.
class Pass : public HasLaterStages, public HasCustomExchange {
 public:
  /// For the set-up, the batch is empty. The ring outlives the pass.
  Pass(const Geometry& geometry, const lwe::Ring& ring, std::span<const Query> batch, Range rows);

  /// From the sums' spectra to their rounded coefficients.
  Parts evaluate(u64 stage, Range polynomials, const Parts& sums) override;

  void combine(u64 stage, u64 query, ByteView from, ByteSpan into) const override;

 protected:
  u64 vectors() const { return std::max<u64>(batch_.size(), 1); }
  u64 polynomials() const { return geometry_.polynomials(); }

  /// Those of one vector, from `row` on.
  const u32* factors(u64 vector, u64 row) const;

 private:
  Geometry geometry_;
  const lwe::Ring& ring_;
  std::span<const Query> batch_;
  Range rows_;
  std::vector<u32> masks_;  ///< of the rows, in a set-up
};

}  // namespace octopir::xpir
