#include "schemes/inspire/server/packer.hpp"

#include <numeric>

#include "base/parallel.hpp"
#include "schemes/inspire/inspire.hpp"

namespace octopir::inspire {
namespace {

using lwe::Words;
using lwe::WordView;

/// Where the polynomials of the first or second switch are in a piece of a query.
Range key_words(const lwe::Grid& grid, u64 which) {
  const u64 size = kDigits * grid.dimension;
  return {grid.rows + which * size, grid.rows + (which + 1) * size};
}

}  // namespace

Packer::Packer(const lwe::Vectors& vectors, ByteView prepared, Range own_rings)
    : vectors_(vectors),
      ring_(vectors.grid.dimension),
      shape_{vectors.grid.dimension},
      prepared_(prepared),
      factors_(vectors.gather(key_words(vectors.grid, 0))) {
  if (rings() != own_rings.size()) throw std::logic_error("these rings were not prepared");
}

std::vector<u32> Packer::flip_spectra() const {
  const u64 d = shape_.dimension;
  std::vector<u32> spectra = vectors_.gather(key_words(vectors_.grid, 1));
  parallel_for(spectra.size() / d, [&](u64 i) {
    const Words polynomial = Words(spectra).subspan(i * d, d);
    for (u32& word : polynomial) word = lwe::unscaled(word);
    ring_.forward(polynomial);
  });
  return spectra;
}

Parts Packer::finish(const Parts& sums, WordView products) const {
  const u64 d = shape_.dimension;
  const u64 pieces = vectors_.grid.pieces;
  const u64 count = vectors_.count();
  const std::vector<u32> flips = flip_spectra();
  Parts replies(sums.size(), Bytes(4 * rings() * pieces * d));
  parallel_for(rings() * count, [&](u64 i) {
    const u64 v = i % count;
    const u64 first = (i / count * pieces + v % pieces) * d;
    const ByteView prepared = prepared_.subspan(i / count * shape_.bytes());
    const Words reply = lwe::words_of(replies[v / pieces]).subspan(first, d);

    for (u64 j = 0; j < kDigits; ++j) {
      ring_.multiply_add(reply, shape_.digits(prepared).subspan(j * d, d),
                         WordView(flips).subspan((v * kDigits + j) * d, d));
    }
    ring_.inverse(reply);

    const WordView turn = factors().subspan(v * kDigits * d, kDigits * d);
    const u32 offset = PreparedRing::kEntryOffset * std::reduce(turn.begin(), turn.end());
    const WordView halves = products.subspan(2 * i * d, 2 * d);
    const WordView scanned = lwe::words_in(sums[v / pieces]).subspan(first, d);
    const WordView mask = shape_.mask(prepared);
    for (u64 c = 0; c < d; ++c) {
      const u32 turns = halves[2 * c] + (halves[2 * c + 1] << 8) - offset;
      const u32 body = scanned[c] + turns + lwe::scaled(reply[c]);
      reply[c] = mask[c] | (body + (1U << (kMaskBits - 1))) >> kMaskBits;
    }
  });
  return replies;
}

}  // namespace octopir::inspire
