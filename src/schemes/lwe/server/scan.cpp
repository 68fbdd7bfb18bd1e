#include "schemes/lwe/server/scan.hpp"

#include "kernels/byte_product/byte_product.hpp"

namespace octopir::lwe {

std::vector<const u32*> Vectors::locate(Range words) const {
  std::vector<const u32*> starts;
  const u64 cut = words.begin < grid.rows ? share.rows.begin : grid.rows - share.rows.size();
  for (const Query& query : batch) {
    const WordView held = words_in(query.bytes);
    for (u64 piece = 0; piece < grid.pieces; ++piece) {
      starts.push_back(
          held.subspan(held.size() / grid.pieces * piece + words.begin - cut, words.size()).data());
    }
  }
  return starts;
}

std::vector<u32> Vectors::gather(Range words) const {
  std::vector<u32> all;
  if (words.empty()) return all;
  all.reserve(count() * words.size());
  for (const u32* start : locate(words)) all.insert(all.end(), start, start + words.size());
  return all;
}

Parts Vectors::parts_of(WordView sums) const {
  const u64 columns = share.columns.size();
  Parts parts(batch.size());
  for (Bytes& part : parts) part.resize(4 * grid.pieces * padded_columns());
  for (u64 v = 0; v < count(); ++v) {
    const Words part = words_of(parts[v / grid.pieces]);
    for (u64 first = 0; first < columns; first += run()) {
      std::ranges::copy(sums.subspan(v * columns + first, std::min(run(), columns - first)),
                        &part[first * grid.pieces + v % grid.pieces * run()]);
    }
  }
  return parts;
}

Scan::Scan(const Vectors& vectors, Range rows)
    : vectors_(vectors),
      rows_(rows),
      factors_(vectors.gather(rows)),
      sums_(vectors.count() * vectors.share.columns.size()) {}

void Scan::scan(const Tile& tile) {
  const u64 columns = vectors_.share.columns.size();
  kernels::byte_product({tile.bytes.data(), tile.rows.size(), columns},
                        {factors_.data() + (tile.rows.begin - rows_.begin), rows_.size(),
                         sums_.data(), columns, vectors_.count()});
}

}  // namespace octopir::lwe
