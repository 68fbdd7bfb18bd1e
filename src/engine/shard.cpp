#include "engine/shard.hpp"

#include <future>

#include "base/parallel.hpp"
#include "kernels/read/read.hpp"

namespace octopir {
namespace {

/// Two tiles of this size stay in a last-level cache between their read and their scan.
constexpr u64 kTileBytes = 4 * kMiB;

u64 rows_per_tile(u64 rows, u64 row_bytes, u64 memory_bytes) {
  if (rows * row_bytes <= memory_bytes || rows <= 2) return std::max<u64>(rows, 1);
  return std::max<u64>(std::min(kTileBytes, memory_bytes / 2) / row_bytes, 1);
}

}  // namespace

void for_each_span(Range bytes, const std::function<void(Range)>& visit) {
  if (bytes.empty()) return;
  const Range spans{bytes.begin / kChecksumSpan, ceil_div(bytes.end, kChecksumSpan)};
  parallel_parts(spans, [&](Range mine) {
    for (u64 s = mine.begin; s < mine.end; ++s) {
      visit(Range{s, s + 1}.times(kChecksumSpan).overlap(bytes));
    }
  });
}

void check_payload(const Database& database, Range bytes) {
  for_each_span(bytes, [&](Range span) {
    thread_local Bytes scratch(kChecksumSpan);
    database.load(span.begin, ByteSpan(scratch).first(span.size()));
  });
}

Shard::Shard(const Database& database, Range rows, u64 row_bytes, u64 memory_bytes)
    : database_(database),
      rows_(rows),
      row_bytes_(row_bytes),
      tile_rows_(rows_per_tile(rows.size(), row_bytes, memory_bytes)),
      memory_(std::min(rows.size(), 2 * tile_rows_) * row_bytes) {
  streams() ? check_payload(database, rows.times(row_bytes)) : load();
}

void Shard::load() const {
  const Range all = rows_.times(row_bytes_);
  for_each_span(all, [&](Range span) {
    database_.load(span.begin, memory_.bytes().subspan(span.begin - all.begin, span.size()));
  });
}

Tile Shard::read_tile(u64 t) const {
  const u64 first = rows_.begin + t * tile_rows_;
  const Range rows = rows_.overlap({first, first + tile_rows_});
  const ByteSpan bytes =
      memory_.bytes().subspan(t % 2 * tile_rows_ * row_bytes_, rows.size() * row_bytes_);
  database_.reload(first * row_bytes_, bytes);
  return {rows, bytes};
}

void Shard::for_each_tile(const std::function<void(const Tile&)>& visit) const {
  if (rows_.empty()) return;
  if (!streams()) return visit({rows_, memory_.bytes()});

  Tile tile = read_tile(0);
  for (u64 t = 1; t < tiles(); ++t) {
    std::future<Tile> next = std::async(std::launch::async, &Shard::read_tile, this, t);
    visit(tile);
    tile = next.get();
  }
  visit(tile);
}

void Shard::read_plainly() const {
  if (streams()) {
    for (u64 t = 0; t < tiles(); ++t) read_tile(t);
  } else {
    kernels::stream_read(memory_.bytes().data(), memory_.bytes().size());
  }
}

}  // namespace octopir
