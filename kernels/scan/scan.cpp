// The loops round a variant's blocks, from the outside in:
//
//   chunk   the rows of 1 KiB of each query's factors, which are gathered once
//   slice   up to 256 queries
//   panel   as many columns as keep a block and the slice's sums in L2
//   block   the few rows that the variant adds at a time
//
// A copy of the sums is laid out as [slice][strip][query][byte], so that a block walks through it.
#include "kernels/scan/scan.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/runtime/memory.hpp"
#include "kernels/runtime/threads.hpp"
#include "kernels/runtime/vector.hpp"
#include "kernels/scan/block.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;
using std::uint8_t;

constexpr uint64_t kChunkFactors = 1024;  // bytes for each query

/// For each of a panel's rows, the next block's and the sums: together, three quarters of L2.
uint64_t panel_bytes() {
  return std::clamp<uint64_t>(std::bit_floor(second_cache_bytes()) / 4, 32 << 10, 512 << 10);
}

// Sums start on a page, as aligned rows do. A store to them then shares its low address bits only
// with loads that came before it, and holds up none that follow.
constexpr uint64_t kPageBytes = 4096;

constexpr uint64_t whole(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }

struct Span {
  uint64_t begin, end;
  uint64_t size() const { return end - begin; }
};

Span part_of(uint64_t count, uint64_t part, uint64_t parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

/// The most copies that divide the threads evenly, sum 16 rows each, and fit in 64 MiB or in 4 MiB
/// a thread. The copies for a single query thus never exceed a sixteenth of the rows.
uint64_t copies_for(uint64_t threads, uint64_t copy_bytes, uint64_t rows) {
  const uint64_t budget_bytes = std::max<uint64_t>(threads, 16) << 22;
  uint64_t copies =
      std::clamp<uint64_t>(std::min(budget_bytes / copy_bytes, rows / 16), 1, threads);
  while (threads % copies != 0) --copies;
  return copies;
}

uint8_t bit_at(const uint8_t* bits, uint64_t i) { return bits[i / 8] >> i % 8 & 1; }

/// Lists every row, with factors as [eight rows][lane]. Returns the number of rows.
uint64_t list_packed(ScanTile chunk, uint64_t row_bytes, uint64_t lanes, const uint8_t** list,
                     uint8_t* factors) {
  for (uint64_t row = 0; row < chunk.rows; ++row) list[row] = chunk.bytes + row * row_bytes;
  const uint64_t last = chunk.rows / 8;
  const uint64_t shift = chunk.first_factor % 8;
  for (const uint8_t* query : chunk.factors) {
    const uint8_t* low = query + chunk.first_factor / 8;
    const uint8_t* high = low + (shift != 0 ? 1 : 0);
    for (uint64_t i = 0; i < last; ++i) {
      factors[i * lanes] = static_cast<uint8_t>((low[i] | high[i] << 8) >> shift);
    }
    factors[last * lanes] = 0;
    for (uint64_t bit = 0; bit < chunk.rows % 8; ++bit) {
      factors[last * lanes] |= bit_at(low + last, shift + bit) << bit;
    }
    ++factors;
  }
  return chunk.rows;
}

/// Lists the rows that any query wants, with factors as [row][query], and returns their number.
/// Half of the rows drop out for one XOR query, unpredictably, so this does not branch on it.
uint64_t list_wanted(ScanTile chunk, uint64_t row_bytes, Field field, const uint8_t** list,
                     uint8_t* factors) {
  uint64_t listed = 0;
  for (uint64_t row = 0; row < chunk.rows; ++row) {
    const uint64_t i = chunk.first_factor + row;
    uint8_t* factor = factors + listed * chunk.factors.size();
    uint8_t any = 0;
    for (const uint8_t* query : chunk.factors) {
      any |= * factor++ = field == Field::gf2 ? bit_at(query, i) : query[i];
    }
    list[listed] = chunk.bytes + row * row_bytes;
    listed += any != 0 ? 1 : 0;
  }
  return listed;
}

}  // namespace

/// One thread's share of one tile.
class Scan::Pass {
 public:
  Pass(const Scan& scan, const ScanTile& tile, Worker& worker, uint8_t* sums, Span strips)
      : scan_(scan), tile_(tile), worker_(worker), sums_(sums), strips_(strips) {}

  void add(Span rows) {
    const uint64_t chunk_rows = kChunkFactors * scan_.variant_.rows_per_factor;
    for (uint64_t row = rows.begin; row < rows.end; row += chunk_rows) {
      for (uint64_t query = 0; query < scan_.lanes_; query += kMaxBlockQueries) {
        const Span slice{query, std::min(query + kMaxBlockQueries, scan_.lanes_)};
        add_chunk(gather({row, std::min(row + chunk_rows, rows.end)}, slice), slice);
      }
    }
  }

 private:
  /// Lists the rows and their factors, padded to whole blocks with zero factors, and returns the
  /// number of blocks.
  uint64_t gather(Span rows, Span slice) {
    const ScanVariant& variant = scan_.variant_;
    const ScanTile chunk{
        tile_.bytes + rows.begin * scan_.row_bytes_, rows.size(),
        tile_.factors.subspan(slice.begin, std::min(slice.end, scan_.batch_) - slice.begin),
        tile_.first_factor + rows.begin};
    const uint8_t** const list = worker_.rows.data();
    uint8_t* const factors = worker_.factors.data();
    const uint64_t listed =
        variant.rows_per_factor == 8
            ? list_packed(chunk, scan_.row_bytes_, slice.size(), list, factors)
            : list_wanted(chunk, scan_.row_bytes_, variant.field, list, factors);
    const uint64_t blocks = whole(listed, variant.block_rows);
    std::fill(factors + whole(listed, variant.rows_per_factor) * slice.size(),
              factors + blocks * variant.block_rows / variant.rows_per_factor * slice.size(), 0);
    std::fill(list + listed, list + (blocks + 1) * variant.block_rows, tile_.bytes);
    return blocks;
  }

  void add_chunk(uint64_t blocks, Span slice) {
    const uint64_t panel_strips =
        panel_bytes() / std::max(slice.size(), scan_.variant_.block_rows) / kStripBytes;
    for (uint64_t strip = strips_.begin; strip < strips_.end; strip += panel_strips) {
      const Span panel{strip, std::min(strip + panel_strips, strips_.end)};
      for (uint64_t block = 0; block < blocks; ++block) add_block(block, panel, slice);
    }
  }

  void add_block(uint64_t block, Span panel, Span slice) {
    const uint64_t block_rows = scan_.variant_.block_rows;
    const uint8_t* const* listed = &worker_.rows[block * block_rows];
    const uint8_t* rows[2 * kAffineRows];
    for (uint64_t r = 0; r < 2 * block_rows; ++r) rows[r] = listed[r] + panel.begin * kStripBytes;
    const auto add_strips = [&](Span strips) {
      scan_.variant_.add(
          {rows, strips.size() * kStripBytes, slice.size(),
           &worker_.factors[block * block_rows / scan_.variant_.rows_per_factor * slice.size()],
           sums_ + (slice.begin * scan_.strips_ + strips.begin * slice.size()) * kStripBytes});
    };

    // A row's last strip runs on into the next row, which only spoils the sums' padding. Where it
    // would run out of the tile, it is copied.
    const auto room = [&](const uint8_t* from) {
      return static_cast<uint64_t>(tile_.bytes + tile_.rows * scan_.row_bytes_ - from);
    };
    if (room(*std::max_element(rows, rows + block_rows)) >= panel.size() * kStripBytes) {
      add_strips(panel);
      return;
    }
    add_strips({panel.begin, panel.end - 1});
    uint8_t copies[kAffineRows][kStripBytes] = {};
    for (uint64_t r = 0; r < block_rows; ++r) {
      const uint8_t* last = rows[r] + (panel.size() - 1) * kStripBytes;
      std::memcpy(copies[r], last, std::min(room(last), kStripBytes));
      rows[r] = copies[r];
    }
    add_strips({panel.end - 1, panel.end});
  }

  const Scan& scan_;
  const ScanTile& tile_;
  Worker& worker_;
  uint8_t* sums_;
  Span strips_;
};

Scan::Scan(const ScanVariant& variant, uint64_t batch, uint64_t row_bytes, uint64_t total_rows)
    : variant_(variant),
      batch_(batch),
      lanes_(variant.separate != nullptr ? whole(batch, 8) * 8 : batch),
      row_bytes_(row_bytes),
      strips_(whole(row_bytes, kStripBytes)) {
  const uint64_t threads = thread_count();
  const uint64_t listed_rows =
      std::min(total_rows, kChunkFactors * variant.rows_per_factor) + 2 * variant.block_rows;
  workers_.assign(threads, {std::vector<const uint8_t*>(listed_rows),
                            std::vector<uint8_t>(listed_rows / variant.rows_per_factor *
                                                 std::min(lanes_, kMaxBlockQueries))});

  // Allocation may throw, so it comes first. The thread that will use a copy then touches it.
  const uint64_t copy_bytes = lanes_ * strips_ * kStripBytes + kPageBytes;
  copies_.resize(copies_for(threads, copy_bytes, total_rows));
  for (std::vector<uint8_t>& copy : copies_) copy.reserve(copy_bytes);
  const uint64_t sharing = threads / copies_.size();
  spread(threads, [&](uint64_t t) {
    if (t % sharing == 0) copies_[t / sharing].resize(copy_bytes);
  });
}

uint8_t* Scan::sums(uint64_t copy) {
  uint8_t* const start = copies_[copy].data();
  return start + (0 - reinterpret_cast<std::uintptr_t>(start)) % kPageBytes;
}

void Scan::add(const ScanTile& tile) {
  const uint64_t threads = workers_.size();
  const uint64_t sharing = threads / copies_.size();
  spread(threads, [&](uint64_t t) {
    Pass(*this, tile, workers_[t], sums(t / sharing), part_of(strips_, t % sharing, sharing))
        .add(part_of(tile.rows, t / sharing, copies_.size()));
  });
}

RowSums Scan::finish() && {
  uint8_t* const total = sums(0);
  const uint64_t total_bytes = lanes_ * strips_ * kStripBytes;
  constexpr uint64_t kPieceBytes = 8 * kStripBytes;
  spread(whole(total_bytes, kPieceBytes), [&](uint64_t piece) {
    const uint64_t at = piece * kPieceBytes;
    const uint64_t end = std::min(at + kPieceBytes, total_bytes);
    for (uint64_t copy = 1; copy < copies_.size(); ++copy) {
      const uint8_t* const more = sums(copy);
      for (uint64_t i = at; i < end; i += kVectorBytes) {
        store_vector(total + i, load_vector(total + i) ^ load_vector(more + i));
      }
    }
    if (variant_.separate != nullptr) variant_.separate(total + at, kPieceBytes);
  });
  copies_.resize(1);

  if (lanes_ == 1) {  // The copy is the row already, and it may be too long to hold twice.
    std::memmove(copies_[0].data(), total, row_bytes_);
    copies_[0].resize(row_bytes_);
    return std::move(copies_);
  }
  RowSums rows(batch_);
  for (std::vector<uint8_t>& row : rows) row.reserve(strips_ * kStripBytes);
  spread(batch_, [&](uint64_t query) {
    const uint64_t first = query / kMaxBlockQueries * kMaxBlockQueries;
    const uint64_t stride = std::min(lanes_ - first, kMaxBlockQueries) * kStripBytes;
    const uint8_t* const sum = total + (first * strips_ + query - first) * kStripBytes;
    for (uint64_t at = 0; at < strips_ * stride; at += stride) {
      rows[query].insert(rows[query].end(), sum + at, sum + at + kStripBytes);
    }
    rows[query].resize(row_bytes_);
  });
  return rows;
}

RowSums scan_once(const ScanVariant& variant, uint64_t row_bytes, const ScanTile& tile) {
  Scan scan(variant, tile.factors.size(), row_bytes, tile.rows);
  scan.add(tile);
  return std::move(scan).finish();
}

}  // namespace octopir::kernels
