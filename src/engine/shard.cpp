#include "engine/shard.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "kernels/read/read.hpp"
#include "mpi/threads.hpp"

namespace octopir {
namespace {

/// Two tiles of this size stay in a last-level cache between their read and their scan.
constexpr u64 kTileBytes = 4 * kMiB;

/// A visit ends at a barrier, which on overbooked cores costs a time slice of the scheduler's. So a
/// scan that falls behind gets all the tiles that were read meanwhile at once, up to this much.
constexpr u64 kMostBytesAhead = 64 * kMiB;

u64 rows_per_tile(u64 rows, u64 row_bytes, u64 memory_bytes) {
  if (rows * row_bytes <= memory_bytes || rows <= 2) return std::max<u64>(rows, 1);
  return std::max<u64>(std::min(kTileBytes, memory_bytes / 2) / row_bytes, 1);
}

u64 tiles_ahead(u64 tile_bytes, u64 memory_bytes) {
  return std::max<u64>(std::min(kMostBytesAhead, memory_bytes / 2) / tile_bytes, 1);
}

}  // namespace

/// Where the reading thread and the scan meet. The scan asks for rows when it is done with the
/// last.
class Shard::Handover {
 public:
  Tile take() {
    std::unique_lock lock(mutex_);
    wanted_ = true;
    changed_.notify_one();
    changed_.wait(lock, [&] { return !wanted_ || failure_; });
    if (wanted_) std::rethrow_exception(failure_);
    return tile_;
  }

  bool is_wanted() const { return wanted_; }

  /// Waits until it is wanted. Returns false if the scan has given up.
  bool give(const Tile& tile) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return wanted_ || failure_; });
    if (failure_) return false;
    tile_ = tile;
    wanted_ = false;
    lock.unlock();
    changed_.notify_one();
    return true;
  }

  /// For either side, while it handles an exception.
  void give_up() {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> wanted_ = false;
  Tile tile_;
  std::exception_ptr failure_;
};

u64 Shard::held_bytes(u64 rows, u64 row_bytes, u64 memory_bytes) {
  const u64 tile_bytes = rows_per_tile(rows, row_bytes, memory_bytes) * row_bytes;
  if (tile_bytes >= rows * row_bytes) return rows * row_bytes;
  return 2 * tile_bytes * tiles_ahead(tile_bytes, memory_bytes);
}

Shard::Shard(const Database& database, Range rows, u64 row_bytes, u64 memory_bytes)
    : rows_(rows),
      row_bytes_(row_bytes),
      tile_rows_(rows_per_tile(rows.size(), row_bytes, memory_bytes)),
      half_rows_(tile_rows_ * tiles_ahead(tile_rows_ * row_bytes, memory_bytes)),
      memory_(held_bytes(rows.size(), row_bytes, memory_bytes)) {
  const Range all = rows.times(row_bytes);
  if (tile_rows_ < rows.size()) {
    stream_.emplace(database, all, tile_rows_ * row_bytes);
    return;
  }
  for_each_span(all, [&](Range span) {
    database.load(span.begin, memory_.bytes().subspan(span.begin - all.begin, span.size()));
  });
}

Shard::Shard(Range rows, u64 row_bytes)
    : rows_(rows),
      row_bytes_(row_bytes),
      tile_rows_(rows.size()),
      half_rows_(rows.size()),
      memory_(rows.size() * row_bytes) {}

ByteSpan Shard::room_for(u64 rows, u64 turn) const {
  return memory_.bytes().subspan(turn % 2 * half_rows_ * row_bytes_, rows * row_bytes_);
}

void Shard::read_ahead(Handover& handover) const try {
  Range read{rows_.begin, rows_.begin};
  for (u64 turn = 0; read.end < rows_.end; ++turn) {
    read.begin = read.end;
    do {
      const Range tile = tile_from(read.end);
      read.end = tile.end;
      stream_->read(tile.begin * row_bytes_,
                    room_for(read.size(), turn).last(tile.size() * row_bytes_));
    } while (read.end < rows_.end && read.size() < half_rows_ && !handover.is_wanted());
    if (!handover.give({read, room_for(read.size(), turn)})) return;
  }
} catch (...) {
  handover.give_up();
}

void Shard::for_each_tile(const std::function<void(const Tile&)>& visit) const {
  if (rows_.empty()) return;
  if (!streams()) return visit({rows_, memory_.bytes()});

  Handover handover;
  const std::jthread reader = [&] {
    const Unpinned unpinned;
    return std::jthread([&] { read_ahead(handover); });
  }();
  try {
    for (u64 done = rows_.begin; done < rows_.end;) {
      const Tile tile = handover.take();
      visit(tile);
      done = tile.rows.end;
    }
  } catch (...) {
    handover.give_up();
    throw;
  }
}

void Shard::read_plainly() const {
  if (!streams()) {
    kernels::stream_read(memory_.bytes().data(), memory_.bytes().size());
    return;
  }
  for (u64 first = rows_.begin, turn = 0; first < rows_.end; first += tile_rows_) {
    stream_->read_plainly(first * row_bytes_, room_for(tile_from(first).size(), turn++));
  }
}

}  // namespace octopir
