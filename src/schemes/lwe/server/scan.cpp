#include "schemes/lwe/server/scan.hpp"

#include "kernels/byte_product/byte_product.hpp"

namespace octopir::lwe {

std::vector<u32> Vectors::gather(Range words) const {
  std::vector<u32> all;
  all.reserve(count() * words.size());
  for (const Query& query : batch) {
    for (u64 piece = 0; piece < grid.pieces; ++piece) {
      const WordView part = words_in(query.bytes)
                                .subspan(piece * footprint.piece_words(grid))
                                .subspan(words.begin, words.size());
      all.insert(all.end(), part.begin(), part.end());
    }
  }
  return all;
}

Parts Vectors::parts_of(WordView sums) const {
  Parts parts(batch.size(), Bytes(8 * grid.pieces * padded_columns()));
  for (u64 v = 0; v < count(); ++v) {
    const Words part = words_of(parts[v / grid.pieces]);
    for (u64 first = 0; first < grid.columns; first += run()) {
      const Words to = part.subspan(2 * (first * grid.pieces + v % grid.pieces * run()));
      const WordView from =
          sums.subspan(v * grid.columns + first, std::min(run(), grid.columns - first));
      for (u64 c = 0; c < from.size(); ++c) to[2 * c] = from[c];
    }
  }
  return parts;
}

Scan::Scan(const Vectors& vectors, Range rows)
    : vectors_(vectors),
      rows_(rows),
      factors_(vectors.gather(rows)),
      sums_(vectors.count() * vectors.grid.columns) {}

void Scan::scan(const Tile& tile) {
  const u64 columns = vectors_.grid.columns;
  kernels::byte_product({tile.bytes.data(), tile.rows.size(), columns},
                        {factors_.data() + (tile.rows.begin - rows_.begin), rows_.size(),
                         sums_.data(), columns, vectors_.count()});
}

}  // namespace octopir::lwe
