#include "schemes/lwe/server/hint.hpp"

#include <array>

#include "base/parallel.hpp"
#include "schemes/lwe/key.hpp"

namespace octopir::lwe {
namespace {

constexpr u64 kStripColumns = 64;  // a cache line of each row
constexpr u64 kRowsAhead = 16;

}  // namespace

std::vector<u32> public_matrix(const Ring& ring, Range rows) {
  const u64 d = ring.dimension();
  const Range polynomials{rows.begin / d, ceil_div(rows.end, d)};
  std::vector<u32> matrix(polynomials.size() * d);
  parallel_for(polynomials.size(), [&](u64 t) {
    ring.expand(Words(matrix).subspan(t * d, d), kMatrix, polynomials.begin + t);
  });
  return matrix;
}

HintSums::HintSums(const Grid& grid, const Footprint& footprint, const Share& share)
    : ring_(grid.dimension),
      columns_(share.columns.size()),
      rows_(share.rows),
      sums_(4 * grid.dimension * footprint.padded_columns(grid, share.columns)) {}

void HintSums::scan(const Tile& tile) {
  if (tile.rows == rows_) return add(rows_, tile.bytes);
  append(waiting_, tile.bytes);
  const Range held{tile.rows.end - waiting_.size() / columns_, tile.rows.end};
  const u64 end = held.end == rows_.end ? held.end : held.end - held.end % ring_.dimension();
  if (end <= held.begin) return;
  add({held.begin, end}, waiting_);
  waiting_.erase(waiting_.begin(),
                 waiting_.begin() + static_cast<std::ptrdiff_t>((end - held.begin) * columns_));
}

Parts HintSums::finish_scan() {
  waiting_ = Bytes();
  Parts parts;
  parts.push_back(std::move(sums_));
  return parts;
}

void HintSums::combine(u64 /*stage*/, u64 /*query*/, ByteView from, ByteSpan into) const {
  ring_.add(words_of(into), words_in(into), words_in(from));
}

void HintSums::add(Range rows, ByteView bytes) {
  const std::vector<u32> matrix = public_matrix(ring_, rows);
  parallel_for(ceil_div(columns_, kStripColumns), [&](u64 s) {
    add_strip(Range{s, s + 1}.times(kStripColumns).overlap({0, columns_}), rows, bytes, matrix);
  });
}

void HintSums::add_strip(Range columns, Range rows, ByteView bytes, WordView matrix) {
  const u64 d = ring_.dimension();
  const u64 pitch = d + 16;  // keeps the words of one row in different cache sets
  std::vector<u32> quads(kStripColumns / 4 * pitch);
  std::vector<u32> column(d);
  for (u64 first = rows.begin / d * d; first < rows.end; first += d, matrix = matrix.subspan(d)) {
    // Transposing words of four columns leaves only vector shifts to be done for each column.
    const Range present = rows.overlap({first, first + d});
    if (present.size() < d) std::ranges::fill(quads, 0);
    for (u64 r = present.begin; r < present.end; ++r) {
      const u8* line = &bytes[(r - rows.begin) * columns_ + columns.begin];
      if (r + kRowsAhead < rows.end) __builtin_prefetch(line + kRowsAhead * columns_);
      std::array<u32, kStripColumns / 4> words{};
      std::memcpy(words.data(), line, columns.size());
      for (u64 w = 0; w < words.size(); ++w) quads[w * pitch + r - first] = words[w];
    }
    for (u64 c = 0; c < columns.size(); ++c) {
      const u32* quad = &quads[c / 4 * pitch];
      const u32 shift = c % 4 * 8;
      for (u64 i = 0; i < d; ++i) column[i] = quad[i] >> shift & 0xFF;
      ring_.forward(column);
      ring_.multiply_add(words_of(sums_).subspan((columns.begin + c) * d, d), column, matrix);
    }
  }
}

}  // namespace octopir::lwe
