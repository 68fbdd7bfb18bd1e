#include "engine/gpu/shard.hpp"

#include "kernels/bytes/gpu.hpp"

namespace octopir {
namespace {

/// Milliseconds on the bus, beside which the calls for a tile take no time.
constexpr u64 kDeviceTileBytes = 64 * kMiB;

/// Moves rows that have no gaps to where they are `pitch` apart, with zeros between.
void spread_rows(ByteSpan tile, u64 row_bytes, u64 pitch) {
  if (pitch == row_bytes) return;
  for (u64 row = tile.size() / pitch; row-- > 0;) {
    std::memmove(&tile[row * pitch], &tile[row * row_bytes], row_bytes);
    std::memset(&tile[row * pitch + row_bytes], 0, pitch - row_bytes);
  }
}

}  // namespace

DeviceShard::DeviceShard(const Database& database, Range rows, u64 row_bytes, u64 pitch,
                         const Gpu& gpu, u64 host_bytes)
    : database_(database),
      device_(*gpu.device),
      rows_(rows),
      row_bytes_(row_bytes),
      pitch_(pitch),
      streams_(rows.size() > 2 && rows.size() * pitch > gpu.memory_bytes),
      all_pinned_(streams_ && rows.size() * pitch <= host_bytes),
      tile_rows_(std::max<u64>(
          std::min({kDeviceTileBytes, host_bytes / 2, gpu.memory_bytes / 2}) / pitch, 1)) {
  const auto room_for = [&](u64 count) {
    return DeviceBuffer<u8>(device_, round_up(count * pitch, 16), "the database");
  };
  if (streams_) {
    for (Slot& slot : slots_) slot.memory = room_for(tile_rows_);
  } else {
    resident_ = room_for(rows.size());
  }
  device_.work().synchronize();  // that memory may have been another buffer's
  pinned_.emplace((all_pinned_ ? rows.size() : std::min(rows.size(), 2 * tile_rows_)) * pitch);

  if (streams_ && !all_pinned_) {
    from_disk_.emplace(database, rows.times(row_bytes), tile_rows_ * row_bytes);
    return;
  }
  for (u64 t = 0; t < tiles(); ++t) {
    read_tile(t);
    if (!streams_) send_tile(t, resident_.data() + t * tile_rows_ * pitch);
  }
  copies_.synchronize();
  if (!streams_) pinned_.reset();
}

Range DeviceShard::rows_of_tile(u64 t) const {
  const u64 first = rows_.begin + t * tile_rows_;
  return rows_.overlap({first, first + tile_rows_});
}

ByteSpan DeviceShard::pinned_tile(u64 t) const {
  return pinned_->bytes().subspan((all_pinned_ ? t : t % 2) * tile_rows_ * pitch_,
                                  rows_of_tile(t).size() * pitch_);
}

void DeviceShard::read_tile(u64 t) const {
  slots_[t % 2].arrived.synchronize();
  const Range all = rows_of_tile(t).times(row_bytes_);
  const ByteSpan tile = pinned_tile(t);
  for_each_span(all, [&](Range span) {
    const ByteSpan out = tile.subspan(span.begin - all.begin, span.size());
    from_disk_ ? from_disk_->read(span.begin, out) : database_.load(span.begin, out);
  });
  spread_rows(tile, row_bytes_, pitch_);
}

void DeviceShard::send_tile(u64 t, u8* to) const {
  const ByteView tile = pinned_tile(t);
  copies_.upload(to, tile.data(), tile.size());
  copies_.record(slots_[t % 2].arrived);
}

void DeviceShard::for_each_tile(const std::function<void(const DeviceTile&)>& visit) const {
  if (rows_.empty()) return;
  if (!streams_) return visit({rows_, resident_.data(), pitch_});

  const auto fetch = [&](u64 t) {
    if (from_disk_) read_tile(t);
    copies_.wait_for(slots_[t % 2].scanned);
    send_tile(t, slots_[t % 2].memory.data());
  };
  fetch(0);
  for (u64 t = 0; t < tiles(); ++t) {
    if (t + 1 < tiles()) fetch(t + 1);
    const Slot& slot = slots_[t % 2];
    device_.work().wait_for(slot.arrived);
    visit({rows_of_tile(t), slot.memory.data(), pitch_});
    device_.work().record(slot.scanned);
  }
}

void DeviceShard::read_plainly() const {
  for_each_tile([&](const DeviceTile& tile) {
    kernels::cuda::stream_read(device_, tile.bytes, tile.rows.size() * tile.pitch);
  });
  device_.work().synchronize();
}

}  // namespace octopir
