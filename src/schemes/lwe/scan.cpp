#include "schemes/lwe/scan.hpp"

#include "kernels/byte_product/byte_product.hpp"

namespace octopir::lwe {

std::vector<u32> Vectors::gather(Range words) const {
  std::vector<u32> all;
  all.reserve(count() * words.size());
  for (const Query& query : batch) {
    for (u64 piece = 0; piece < layout.pieces; ++piece) {
      const WordView part = words_in(query.bytes)
                                .subspan(piece * terms.piece_words(layout))
                                .subspan(words.begin, words.size());
      all.insert(all.end(), part.begin(), part.end());
    }
  }
  return all;
}

Parts Vectors::parts_of(WordView sums) const {
  Parts parts(batch.size(), Bytes(8 * layout.pieces * padded_columns()));
  for (u64 v = 0; v < count(); ++v) {
    const Words part = words_of(parts[v / layout.pieces]);
    for (u64 first = 0; first < layout.columns; first += run()) {
      const Words to = part.subspan(2 * (first * layout.pieces + v % layout.pieces * run()));
      const WordView from =
          sums.subspan(v * layout.columns + first, std::min(run(), layout.columns - first));
      for (u64 c = 0; c < from.size(); ++c) to[2 * c] = from[c];
    }
  }
  return parts;
}

Scan::Scan(const Vectors& vectors, Range rows)
    : vectors_(vectors),
      rows_(rows),
      factors_(vectors.gather(rows)),
      sums_(vectors.count() * vectors.layout.columns) {}

void Scan::scan(const Tile& tile) {
  const u64 columns = vectors_.layout.columns;
  kernels::byte_product({tile.bytes.data(), tile.rows.size(), columns},
                        {factors_.data() + (tile.rows.begin - rows_.begin), rows_.size(),
                         sums_.data(), columns, vectors_.count()});
}

}  // namespace octopir::lwe
