#include "schemes/xpir/server/pass.hpp"

#include "base/parallel.hpp"
#include "schemes/xpir/rounding.hpp"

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

Parts Pass::evaluate(u64 /*stage*/, Range polynomials, const Parts& sums) {
  const u64 bits = operands_.batch.empty() ? geometry_.hint_bits : geometry_.reply_bits;
  const u64 count = polynomials.size();
  Parts parts(sums.size());
  for (Bytes& part : parts) part.resize(count * rounded_bytes(bits));
  parallel_parts({0, sums.size() * count}, [&](Range mine) {
    alignas(64) std::array<u32, kDimension> words;
    for (u64 i = mine.begin; i < mine.end; ++i) {
      std::memcpy(words.data(), &sums[i / count][i % count * kSpectrumBytes], kSpectrumBytes);
      ring_.inverse(words);
      write_rounded(words, bits,
                    ByteSpan(parts[i / count]).subspan(i % count * rounded_bytes(bits)));
    }
  });
  return parts;
}

void Pass::combine(u64 /*stage*/, u64 /*query*/, ByteView from, ByteSpan into) const {
  ring_.add(lwe::words_of(into), lwe::words_in(into), lwe::words_in(from));
}

}  // namespace octopir::xpir
