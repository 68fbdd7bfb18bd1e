#include "schemes/xpir/server/pass.hpp"

#include "base/parallel.hpp"

namespace octopir::xpir {

Pass::Pass(const Geometry& geometry, const lwe::Ring& ring, const Operands& operands)
    : geometry_(geometry), ring_(ring), operands_(operands) {
  if (!operands.batch.empty()) return;
  const Range rows = operands.share.rows;
  masks_.resize(rows.size() * kDimension);
  parallel_for(rows.size(), [&](u64 i) {
    ring.expand(lwe::Words(masks_).subspan(i * kDimension, kDimension), kMasks, rows.begin + i);
  });
}

const u32* Pass::factors(u64 vector, u64 row) const {
  if (operands_.batch.empty()) return &masks_[(row - operands_.share.rows.begin) * kDimension];
  return &lwe::words_in(operands_.batch[vector].bytes)[(row - operands_.first_row) * kDimension];
}

void Pass::combine(u64 /*stage*/, u64 /*query*/, ByteView from, ByteSpan into) const {
  ring_.add(lwe::words_of(into), lwe::words_in(into), lwe::words_in(from));
}

}  // namespace octopir::xpir
